import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 30_000;

/** Resolves with the condition's first truthy value. `describe` says what was missing, and may be a function. */
export async function until(condition, describe = condition.toString()) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (performance.now() > deadline) {
      throw new Error(`Gave up waiting for ${typeof describe === 'function' ? describe() : describe}`);
    }
    await sleep(10);
  }
}

/** A zombie counts as dead: in a container nobody may be there to collect it. */
export function isAlive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}
