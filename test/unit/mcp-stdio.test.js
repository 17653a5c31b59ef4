import { JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import t from 'tap';
import { Program } from '#lib/engine/features/mcp/connection/stdio.js';
import { scratch } from '../support/scratch.js';
import { until } from '../support/wait.js';

t.test("a flood on a server's stdout is read a little at a time, and never put to the schema", async (t) => {
  const line = '{"level":30,"msg":"polling"}';
  const lifetime = new AbortController();
  t.teardown(() => lifetime.abort());
  const parses = t.capture(JSONRPCMessageSchema, 'parse');
  const stretches = [];
  let stretch = 0;
  function note() {
    if (stretch++ === 0) setImmediate(() => (stretches.push(stretch), (stretch = 0)));
  }
  const entry = { command: 'yes', args: [line], env: {} };
  const config = { proxies: {}, shellEnv: { PATH: process.env.PATH }, env: {} };
  await Program.start({ entry, config, workspace: scratch(t), log: { note } }, lifetime.signal, () => {});
  await until(() => stretches.length > 20);
  t.ok(Math.max(...stretches) * line.length < 300_000, `up to ${Math.max(...stretches)} lines at a stretch`);
  t.equal(parses().length, 0);
});
