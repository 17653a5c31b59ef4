import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Connection } from '#lib/client/connection.js';
import { EVENTS } from '#lib/protocol/events.js';
import { RESULTS } from '#lib/protocol/results.js';
import { until } from './wait.js';

const ENGINE = fileURLToPath(new URL('../../dist/engine.cjs', import.meta.url));

export function spawnEngine(t, world) {
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe'];
  const [program, ...args] = [...(world.launcher ?? []), process.execPath, ENGINE];
  const child = spawn(program, args, { cwd: world.project, env: world.env, stdio, detached: true });
  const exited = once(child, 'exit');
  const stop = (signal) => child.kill(signal) && exited;
  t.teardown(() => stop('SIGTERM'));
  return { pid: child.pid, stream: child.stdio[3], exited, stop };
}

/**
 * The built engine with one session, driven over its protocol. Every result and event is checked against its schema.
 * `engine` may be a connection to one that is running. With `resume`, those parameters go to session.resume; all others go to session.create.
 */
export async function openSession(t, world, { resume, engine = spawnEngine(t, world), capabilities, ...params } = {}) {
  const events = [];
  const taken = new Set();
  const connection = new Connection(engine.stream, {
    onEvent: (event) => events.push({ ...event, payload: EVENTS[event.type].parse(event.payload) }),
    onClose() {},
  });
  const call = async (method, values) => RESULTS[method].parse(await connection.request(method, values));
  if (capabilities) await call('connection.restrict', { capabilities: capabilities.map((name) => `session:${name}`) });
  const snapshot = await call(resume ? 'session.resume' : 'session.create', { ...resume, ...params });

  const session = {
    engine,
    events,
    snapshot,
    call,
    request: (method, values) => call(method, { session_id: snapshot.session_id, ...values }),
    payloads: (type) => events.filter((event) => event.type === type).map(({ payload }) => payload),
    /** The payload of the first matching event that no earlier call took. */
    async next(type, matches = () => true) {
      const find = () => events.find((event) => event.type === type && !taken.has(event) && matches(event.payload));
      const event = await until(find, () => `${type}, after ${JSON.stringify(events.slice(-5), null, 1)}`);
      taken.add(event);
      return event.payload;
    },
    submit: (text) => session.request('prompt.submit', { text, input_id: randomUUID() }),
    /** Submits, and resolves with the end of that turn. */
    async turn(text) {
      const { admission_id } = await session.submit(text);
      return session.next('message.complete', (end) => end.admission_id === admission_id);
    },
    /** Answers the next approval request, and resolves with it. */
    async answer(choice, more) {
      const request = await session.next('approval.request');
      await session.request('approval.respond', { prompt_id: request.prompt_id, choice, ...more });
      return request;
    },
    command: async (command) => (await session.request('slash.exec', { command })).output,
    notices: () => session.payloads('notice').map(({ text }) => text),
  };
  return session;
}
