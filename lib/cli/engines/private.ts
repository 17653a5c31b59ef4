import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { EngineHandle, EngineSource } from '../../client/session-link.js';
import { connectTo, hangUp } from '../../client/sockets.js';
import { builtIn } from '../../base/built-in.js';

interface EngineFlags {
  demo: boolean;
}

export function localEngines(flags: EngineFlags): EngineSource {
  return {
    // By the time of a restart, the program may have been upgraded on disk.
    start: (sessionId) => ({ ...startEngine(flags), where: sessionId ? 'restarted' : undefined }),
    join: connectTo,
  };
}

/** The engine gets a process session of its own and no terminal on any descriptor, so it cannot touch the keyboard. */
function startEngine({ demo }: EngineFlags): EngineHandle {
  const { spawn } = builtIn('node:child_process');
  const script = fileURLToPath(new URL('engine.cjs', import.meta.url));
  const flags = demo ? ['--demo'] : [];
  const child = spawn(process.execPath, [script, ...flags], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const stream = child.stdio[3] as Duplex;
  const drop = () => stream.destroy();
  child.on('exit', drop).on('error', drop).unref();

  return {
    stream,
    async stop() {
      // It may live on for a detached session or another viewer, but only an engine that hangs fails to hang up.
      if (!(await hangUp(stream))) child.kill('SIGKILL');
    },
  };
}
