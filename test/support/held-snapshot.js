// Preloaded into the program. The engine's first snapshot, and all after it, waits for the file $SNAPSHOT_GATE.
import { existsSync } from 'node:fs';
import { Socket } from 'node:net';

if (process.argv[1]?.endsWith('engine.cjs')) {
  const write = Reflect.get(Socket.prototype, 'write');
  let held;
  Socket.prototype.write = function (...args) {
    if (!held && String(args[0]).includes('"unsent":')) {
      held = [];
      const timer = setInterval(() => {
        if (!existsSync(process.env.SNAPSHOT_GATE)) return;
        clearInterval(timer);
        Socket.prototype.write = write;
        for (const send of held) send();
      }, 10).unref();
    }
    if (!held) return write.apply(this, args);
    held.push(() => write.apply(this, args));
    return true;
  };
}
