// Lets `npm start` and `npm test` work in a fresh clone: installs and builds whatever is missing or stale.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, ...args) {
  // Progress goes to stderr and stdin is left alone, so that `npm start -s -- -z PROMPT` works in a pipeline.
  const { status } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const installed = () => modified('node_modules/.package-lock.json');
if (installed() < modified('package-lock.json') || !modified('node_modules/esbuild')) {
  // Every binary ships inside its package, so no install script and no compiler is needed.
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--global=false', '--dry-run=false', '--no-audit', '--no-fund');
}

const SERVERS = 'test/language-servers';
const lacksServers = modified(`${SERVERS}/node_modules/.package-lock.json`) < modified(`${SERVERS}/package-lock.json`);
if (process.argv.includes('--servers') && lacksServers)
  run('npm', 'ci', '--prefix', SERVERS, '--ignore-scripts', '--no-audit', '--no-fund');

const sources = ['lib', 'scripts'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
);
const newest = Math.max(installed(), ...['package.json', ...sources].map(modified));
const forTests = process.argv.includes('--tests');
if (forTests || modified('dist/main.cjs') < newest) {
  run(process.execPath, 'scripts/build.js', ...(forTests ? ['--tests'] : []));
}

const guides = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'));
const isStale = (name) =>
  modified(`man/hermes-tui-${name.replace(/md$/, '7')}`) <
  Math.max(modified(`docs/${name}`), modified('scripts/guides.js'));
if (guides.some(isStale)) run(process.execPath, 'scripts/guides.js');

// tap would rebuild its plugin set by itself, but only after starting the first tests with the wrong one.
const TAP_BUILT = 'node_modules/.tap-built';
if (forTests && modified(TAP_BUILT) < Math.max(installed(), modified('.taprc'))) {
  run(join(root, 'node_modules/.bin/tap'), 'build');
  writeFileSync(join(root, TAP_BUILT), '');
}
