import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { openSession } from './engine.js';
import { call } from './model-server.js';
import { makeWorld } from './world.js';

/**
 * A session whose model makes one call a turn. `prepare` may change the world before the engine starts, `params` go to
 * session.create, and the rest to makeWorld.
 */
export async function openShell(t, { prepare, params, ...options } = {}) {
  const world = await makeWorld(t, options);
  await prepare?.(world);
  const session = await openSession(t, world, params);

  /** For a turn that will be interrupted. */
  const start = (name, input) => {
    world.model.add(call(name, input));
    return session.submit('go');
  };
  /** Resolves with what the model was told, and the call's last state. */
  const use = async (name, input) => {
    world.model.add(call(name, input), 'Done.');
    await session.turn('go');
    return { ...world.model.results()[0], item: session.payloads('tool.complete').at(-1) };
  };
  return { world, session, start, use, sh: (command, more) => use('terminal', { command, ...more }) };
}

/** A command that can be found by its text, where its process id cannot be known. */
export const uniqueSleep = () => `sleep 300.${randomInt(1e9)}`;
export const isRunning = (command) => spawnSync('pgrep', ['-xf', command]).status === 0;
