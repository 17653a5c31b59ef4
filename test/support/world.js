import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startModel } from './model-server.js';
import { listenOnLoopback } from './proxy.js';
import { scratch, writeFiles } from './scratch.js';

export const PROGRAM = fileURLToPath(new URL('../../bin/hermes-tui.js', import.meta.url));
export const DUMMY_KEY = 'dummy-key-for-tests';

/** A start without a key looks for local servers. This keeps it from the ports of whoever runs the tests. */
async function noLocalServers(t) {
  const server = createServer((_, response) => response.writeHead(404).end());
  const address = `http://127.0.0.1:${await listenOnLoopback(t, server)}/v1`;
  return Object.fromEntries(['OLLAMA_LOCAL', 'LLAMACPP', 'VLLM', 'LM'].map((name) => [`${name}_BASE_URL`, address]));
}

/**
 * All that the program can see: a project, a throw-away home, a cleared environment and a loopback model.
 * `replies` scripts the model, `files` fills the project and `home` the Hermes home. An undefined `env` value unsets.
 */
export async function makeWorld(t, { replies = [], files = {}, home = {}, env = {} } = {}) {
  const root = scratch(t);
  const project = join(root, 'project');
  const hermesHome = join(root, 'home', '.hermes');
  for (const folder of [project, join(root, 'home'), join(root, 'tmp')]) mkdirSync(folder);
  writeFiles(project, files);
  writeFiles(hermesHome, home);
  const model = await startModel(t, replies, { key: DUMMY_KEY });
  const variables = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: join(root, 'home'),
    TMPDIR: join(root, 'tmp'),
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ANTHROPIC_API_KEY: DUMMY_KEY,
    ANTHROPIC_BASE_URL: model.url,
    ...('ANTHROPIC_API_KEY' in env && (await noLocalServers(t))),
    ...env,
  };
  return {
    root,
    project,
    hermesHome,
    model,
    env: Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined)),
    has: (name) => existsSync(join(project, name)),
    read: (name) => readFileSync(join(project, name), 'utf8'),
  };
}
