import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRAM } from './world.js';

/** As `stdin`: the test writes to it later, or never. */
export const LEFT_OPEN = Symbol('left open');

/** Starts the built program with no terminal. `.done` resolves with `{ code, stdout, stderr }`. */
export function start(world, args, { stdin, stdout = 'pipe', stderr = 'pipe', cwd = world.project, under = [] } = {}) {
  const stdio = [stdin === undefined ? 'ignore' : 'pipe', stdout, stderr];
  const [program, ...words] = [...under, process.execPath, PROGRAM, ...args];
  const child = spawn(program, words, { cwd, env: world.env, stdio, detached: true });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin?.on('error', () => {});
  if (stdin !== LEFT_OPEN) child.stdin?.end(stdin);
  return Object.assign(child, { output, done: once(child, 'close').then(([code]) => ({ code, ...output })) });
}

export const run = (world, args, options) => start(world, args, options).done;

export function sessionFiles(world) {
  const folder = join(world.hermesHome, 'tui', 'sessions');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));
}

/** Every text block of a request to the model, in order, as `role: text`. */
export function spoken(request) {
  return request.messages.flatMap(({ role, content }) =>
    (typeof content === 'string' ? [{ type: 'text', text: content }] : content)
      .filter(({ type }) => type === 'text')
      .map(({ text }) => `${role}: ${text}`),
  );
}

/** Agents run side by side, so each takes its replies from the script named by its task. */
export function byTask(scripts) {
  const next = (request) => scripts[/Task: (\w+)/.exec(spoken(request)[0])?.[1] ?? 'parent'].shift();
  return Object.values(scripts).flatMap((replies) => replies.map(() => next));
}

/** The text of each tool result in the last request to the model. */
export function resultsSentTo({ model }) {
  return model.requests
    .at(-1)
    .messages.flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('')));
}
