// What the MCP conformance suite starts for each scenario, with a server's address. It plays the user and the model
// around the built program: it logs in when told to, uses each tool once, and takes each form's defaults.
import { openSession } from '../support/engine.js';
import { configure, logIn } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const MAX_LOGINS = 3;
const SAMPLES = { number: 2, integer: 3, boolean: true, array: [], object: {} };

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: given = '{}', PROTOCOL: protocol } = process.env;
const { client_id, client_secret, toolCalls } = JSON.parse(given);
// The suite expects this very address, and nobody fetches it.
const client_metadata_url =
  scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : undefined;

const teardowns = [];
const t = { teardown: (step) => teardowns.unshift(step), fail: (why) => console.error(why) };
const world = await makeWorld(t);
configure(world, {
  it: { url: process.argv.at(-1), protocol, oauth: { client_id, client_secret, client_metadata_url } },
});
const session = await openSession(t, world, { yolo: true });
let logins = 0;

const server = () => session.payloads('session.info').at(-1)?.info.mcp?.[0];

/** Does as the program says for as long as it says to log in, unless it says that this was in vain. */
async function withLogins(step) {
  for (;;) {
    const said = await step();
    console.log(said);
    if (!said.includes('mcp login') || said.includes('in vain') || ++logins > MAX_LOGINS) return said;
    const { code, stderr } = await logIn(world, 'it');
    if (code !== 0) throw new Error(stderr);
    if (server().state !== 'connected') await session.command('/mcp reconnect it');
  }
}

async function status() {
  await until(() => server() && server().state !== 'connecting');
  return session.command('/mcp');
}

/** One turn, answering its questions. Resolves with the tools that the model was offered. */
async function turn(...replies) {
  world.model.add(...replies, 'Done.');
  let isOver = false;
  let answered = session.payloads('clarify.request').length;
  const ending = session.turn('go').finally(() => (isOver = true));
  while (await until(() => isOver || session.payloads('clarify.request')[answered])) {
    if (isOver) break;
    const { prompt_id, kind, choices } = session.payloads('clarify.request')[answered++];
    const answer =
      kind === 'confirm' ? 'yes' : (choices?.find((each) => each.startsWith('(default')) ?? choices?.[0] ?? 'a');
    await session.request('clarify.respond', { prompt_id, answer });
  }
  await ending;
  return world.model.requests.at(-1).tools.filter(({ name }) => name.startsWith('mcp__'));
}

function argumentsFor({ name, input_schema: { properties, required = [] } }, tools) {
  const fromSuite = toolCalls?.find((each) => name === `mcp__it__${each.name}`);
  // One scenario asks for another tool's schema, as the model was shown it.
  const sampleOf = (key) => (key === 'schema' ? tools[0].input_schema : (SAMPLES[properties[key].type] ?? 'a'));
  return fromSuite?.arguments ?? Object.fromEntries(required.map((key) => [key, sampleOf(key)]));
}

try {
  await withLogins(status);
  if (server().state !== 'connected') throw new Error('It did not connect.');
  const tools = await turn();
  for (const tool of tools) {
    await withLogins(async () => {
      await turn(call(tool.name, argumentsFor(tool, tools)));
      return world.model.results()[0].text;
    });
    const [{ isError, text }] = world.model.results();
    // One scenario's server lists a tool, but takes no calls.
    if (isError && !text.includes('Method not found')) throw new Error(`${tool.name} failed.`);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
for (const step of teardowns) await step();
process.exit();
