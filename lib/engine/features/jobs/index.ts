// Background processes that the model is waiting for: their end wakes it, and a run with nobody there sees them through.
import { waitAtMost } from '../../../base/waiting.js';
import type { Session } from '../../agent/session/session.js';
import type { BackgroundProcess } from '../../workspace/background.js';
import type { Feature } from '../feature.js';

const LOOK_MS = 1000;

export function jobs({ terminals, turns, services: { config } }: Session): Feature {
  const warned = new WeakSet<BackgroundProcess>();
  const running = () => terminals.background.filter(({ isRunning }) => isRunning);
  const unfinished = () => running().filter((each) => !each.kept && !warned.has(each));

  return {
    async beforeLastWord(signal) {
      const end = performance.now() + config.settings['terminal.timeout'] * 1000;
      const { reports } = terminals;
      for (;;) {
        await terminals.settled();
        if (terminals.reports > reports || signal.aborted) return;
        const awaited = unfinished().filter((each) => each.isAwaited && !each.isService);
        if (awaited.length === 0 || performance.now() > end) break;
        await waitAtMost(LOOK_MS, Promise.race(awaited.map((each) => each.wait(LOOK_MS, signal, true))));
      }
      // A test run that listens looks like a server, and a watcher like a job. Only the model can tell.
      const left = unfinished();
      if (left.length === 0) return;
      for (const each of left) warned.add(each);
      turns.report(
        `[This run ends with your next reply, and so does: ${left.map(({ id }) => id).join(', ')}. If you need a result, ` +
          'wait for it with process_manage; what must stay up needs keep: true. Then give your whole final answer.]',
        'Background processes are still running',
      );
    },
    afterTurn(_input, { outcome }) {
      // Nobody waits for a server to end, and after a stop nothing starts by itself.
      for (const each of running()) if (outcome !== 'completed' || each.isService) each.isAwaited = false;
    },
  };
}
