import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { call } from './model-server.js';
import { start } from './program.js';
import { writeFiles } from './scratch.js';
import { until } from './wait.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const reference = (name) => pathOf(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** Entries for `mcp_servers`. */
export const mock = (options = {}, more = {}) => ({
  command: 'node',
  args: [pathOf('mcp-server.js'), JSON.stringify(options)],
  ...more,
});
export const everything = (more) => ({ command: 'node', args: [reference('everything'), 'stdio'], ...more });
export const filesystem = (folder = '${workspaceFolder}') => ({
  command: 'node',
  args: [reference('filesystem'), folder],
});

export function configure(world, servers, settings = {}) {
  writeFiles(world.hermesHome, { 'config.yaml': stringify({ mcp_servers: servers, ...settings }) });
}

/** The lines that a mock has written to its `journal`, a file in the project. */
export function journalOf(world, name = 'journal') {
  const path = join(world.project, name);
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
}

/** Waits until the session's latest status has these states, by server. */
export function reaches(session, states) {
  const latest = () => session.payloads('session.info').at(-1)?.info.mcp ?? [];
  const holds = ([name, state]) => latest().some((server) => server.name === name && server.state === state);
  return until(
    () => Object.entries(states).every(holds) && latest(),
    () => `${JSON.stringify(states)}, at ${JSON.stringify(latest())} ${session.notices()}`,
  );
}

/** One turn with one call, and the text of its result. `meanwhile` answers what it raises. */
export async function useTool({ model }, session, name, input, meanwhile) {
  model.add(call(`mcp__${name}`, input), 'Done.');
  await Promise.all([session.turn('go'), meanwhile?.()]);
  return model.results()[0].text;
}

/** Runs `mcp login`, and plays the browser if it gets that far. `reach` turns the page's address into one that we can. */
export async function logIn(world, name, reach = (page) => page) {
  const login = start(world, ['mcp', 'login', name]);
  const page = await until(() => /^http.*(?=\n)/m.exec(login.output.stdout)?.[0] ?? login.exitCode !== null);
  if (page !== true) await (await fetch(reach(page))).text();
  return login.done;
}

/** The reference server over `streamableHttp` or `sse`. */
export async function serveEverything(t, transport, port = 0) {
  const argv = ['--import', pathOf('loopback-only.js'), reference('everything'), transport];
  const child = spawn(process.execPath, argv, { env: { PORT: String(port) }, stdio: ['ignore', 'pipe', 'ignore'] });
  t.teardown(() => child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  const address = JSON.parse((await until(() => /listening (.*)\n/.exec(output)))[1]);
  assert.equal(address.address, '127.0.0.1');
  return { child, port: address.port, url: `http://127.0.0.1:${address.port}/${transport === 'sse' ? 'sse' : 'mcp'}` };
}
