import { spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { EngineHandle } from '../client/session-link.js';

const STOP_PATIENCE_MS = 3000;

/** The engine gets a process session of its own and no terminal on any descriptor, so it cannot touch the keyboard. */
export function startEngine({ demo, ignoreRules }: { demo: boolean; ignoreRules?: boolean }): EngineHandle {
  const script = fileURLToPath(new URL('engine.js', import.meta.url));
  const flags = [...(demo ? ['--demo'] : []), ...(ignoreRules ? ['--ignore-rules'] : [])];
  const child = spawn(process.execPath, [script, ...flags], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const stream = child.stdio[3] as Duplex;
  const ended = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
  void ended.then(() => stream.destroy());

  return {
    stream,
    async stop() {
      // Ending, not destroying: a last message may still be on its way.
      stream.end();
      const timer = setTimeout(() => child.kill('SIGKILL'), STOP_PATIENCE_MS);
      await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, 2 * STOP_PATIENCE_MS).unref())]);
      clearTimeout(timer);
    },
  };
}
