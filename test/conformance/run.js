// Runs the official MCP conformance suite's client scenarios against the built program. docs/mcp.md says how.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const STATELESS = '2026-07-28';

const [folder = '', only = ''] = process.argv.slice(2);
const [node, suite] = ['node', 'conformance'].map((name) => join(folder, 'node_modules/.bin', name));
if (![node, suite].every(existsSync)) {
  console.error(`Usage: node test/conformance/run.js FOLDER [PART-OF-A-SCENARIO'S-NAME]
First: npm install --prefix FOLDER node@22 @modelcontextprotocol/conformance@0.2.0-alpha.12`);
  process.exit(2);
}

const quoted = (word) => `'${word.replaceAll("'", String.raw`'\''`)}'`;
const client = [process.execPath, fileURLToPath(new URL('client.js', import.meta.url))].map(quoted).join(' ');
const env = { PATH: process.env.PATH, PROTOCOL: process.env.PROTOCOL };
const ask = (...args) => spawnSync(node, [suite, ...args], { env, encoding: 'utf8' });

const listed = [...ask('list', '--client').stdout.matchAll(/- (\S+) \[(.+)]/g)];
for (const era of ['2025', STATELESS]) {
  const scenarios = listed.flatMap(([, name, versions]) => {
    const version = versions.split(',').findLast((each) => each.startsWith(era));
    return version && name.includes(only) ? [{ name, version }] : [];
  });
  let passed = 0;
  for (const { name, version } of scenarios) {
    const { stderr } = ask('client', '--command', client, '--scenario', name, '--spec-version', version);
    // The suite's own verdict, which a warning fails too.
    if (stderr.includes('OVERALL: PASSED')) passed++;
    else console.log(`Missed ${name} (${version})\n${only ? stderr : stderr.slice(stderr.indexOf('Test Results:'))}`);
  }
  console.log(`${era}: ${passed} of ${scenarios.length}\n`);
}
