// Revision 2026-07-28, and the choice between it and the earlier ones.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, journalOf, mock, reaches, useTool } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { serveStateless, stateless } from '../support/stateless-server.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const world = await makeWorld(t);
const remote = await serveStateless(t);
configure(world, { local: stateless('journal'), remote: { url: remote.url } });
const session = await openSession(t, world, { yolo: true });
await reaches(session, { local: 'connected', remote: 'connected' });

const use = (...what) => useTool(world, session, ...what);
const journals = { local: () => journalOf(world), remote: () => remote.journal };
const hasTools = (name, count) =>
  until(
    () =>
      session
        .payloads('session.info')
        .at(-1)
        .info.mcp.find((each) => each.name === name).tools === count,
  );

for (const name of ['local', 'remote']) {
  t.test(`a ${name} server that refuses the handshake`, async (t) => {
    t.equal(await use(`${name}__double`, { n: '21' }), '42');
    t.match(await use(`${name}__read_resource`, { uri: 'note://one' }), /A note/);
    t.match(await use(`${name}__read_resource`, { uri: 'note://none' }), /MCP error -32602.*note:..none/);
    t.equal(await use(`${name}__get_prompt`, { name: 'greet' }), 'Hello');

    const asked = await use(`${name}__ask`, {}, async () => {
      for (const answer of ['yes', 'first', 'yes', 'second']) {
        const { prompt_id } = await session.next('clarify.request');
        await session.request('clarify.respond', { prompt_id, answer });
      }
    });
    t.match(JSON.parse(asked), {
      one: { content: { word: 'first' } },
      two: { content: { word: 'second' } },
      where: { roots: [{ uri: pathToFileURL(world.project).href }] },
    });

    await use(`${name}__grow`);
    await hasTools(name, 9);
    t.equal(await use(`${name}__grown`), 'here');

    world.model.add(call(`mcp__${name}__hang`));
    const turn = session.turn('go');
    await session.next('tool.update', ({ output }) => output === '1 of 2');
    await session.request('session.interrupt');
    await turn;
    await until(() => journals[name]().includes('cancelled'));
  });
}

t.test('it was started once, and got its argument as a header', async (t) => {
  t.same(journalOf(world), ['start', 'cancelled']);
  t.ok(remote.requests.some(({ headers }) => headers['mcp-name'] === 'double' && headers['mcp-param-n'] === '21'));
});

t.test('broken streams fail their call at once, and changes are followed again', async (t) => {
  const said = await use('remote__hang', {}, async () => {
    await session.next('tool.update', ({ output }) => output === '1 of 2');
    remote.tools.push('meanwhile');
    remote.cut();
  });
  t.match(said, /reply broke off; the request may have had an effect/);
  await hasTools('remote', 10);
});

t.test('the protocol key, and servers that speak both revisions or neither', async (t) => {
  const own = await makeWorld(t);
  const [both, chosen] = [await serveStateless(t, 'stateless'), await serveStateless(t, 'stateless')];
  configure(own, {
    ordinary: mock({ journal: 'ordinary' }),
    both: { url: both.url },
    chosen: { url: chosen.url, protocol: 'stateless' },
    mistaken: mock({ journal: 'mistaken' }, { protocol: 'stateless' }),
    barred: stateless('barred', { protocol: 'legacy' }),
    grumpy: mock({ refusal: 'No database.' }),
    lost: { url: `${both.url}/nowhere` },
    odd: mock({}, { protocol: 'newest' }),
  });
  const other = await openSession(t, own);
  await reaches(other, { ordinary: 'connected', both: 'connected', chosen: 'connected', mistaken: 'connected' });
  await reaches(other, { barred: 'failed', grumpy: 'failed', lost: 'failed' });
  t.match((await other.command('/mcp')).split('\n').slice(4), [
    /barred +failed .*Unsupported protocol version/,
    /grumpy +failed .*No database/,
    /lost +failed .*HTTP 404; check url/,
    /odd +failed .*must be auto, stateless or legacy/,
  ]);
  t.same([journalOf(own, 'ordinary').length, journalOf(own, 'mistaken').length], [1, 1], 'one start each');
  const versions = ({ requests }) => [
    ...new Set(requests.flatMap(({ url, headers }) => (url === '/' && headers['mcp-protocol-version']) || [])),
  ];
  t.same([versions(both), versions(chosen)], [['2025-11-25'], ['2026-07-28']]);
});

t.test("the SDK's successor is loaded only for a server that needs it", async (t) => {
  const own = await makeWorld(t);
  configure(own, { ordinary: mock(), newer: stateless('journal') });
  async function loadsIt(name) {
    // V8 lists there every script that it ran.
    const folder = join(own.root, name);
    t.match(await run({ ...own, env: { ...own.env, NODE_V8_COVERAGE: folder } }, ['mcp', 'test', name]), { code: 0 });
    return readdirSync(folder).some((file) => own.read(`../${name}/${file}`).includes('mcp2026.bundle'));
  }
  t.same([await loadsIt('ordinary'), await loadsIt('newer')], [false, true]);
});
