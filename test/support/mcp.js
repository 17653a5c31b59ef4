import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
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
export const filesystem = () => ({ command: 'node', args: [reference('filesystem'), '${workspaceFolder}'] });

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
