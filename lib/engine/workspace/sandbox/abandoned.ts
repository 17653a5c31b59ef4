import { rmSync } from 'node:fs';
import { isPresent } from '../../../base/presence.js';
import { isLiving } from '../../../base/processes.js';
import type { Arrivals } from '../../store/arrivals.js';
import { listBaselines, readBaseline } from '../../store/baselines.js';

/** What there is to tell, once, of commands whose engines were killed. Those that no reaper has checked are checked now. */
export async function newsOfAbandoned(arrivals: Arrivals): Promise<string[]> {
  const news = [];
  for (const { file, owner } of listBaselines(arrivals.home)) {
    const found = isPresent(owner) ? undefined : readBaseline(file);
    // Until its reaper has ended it, the command may still write.
    if (found && !found.notices && !(found.reaper && isLiving(found.reaper)))
      await (await import('./aftermath.js')).checkAbandoned(file, arrivals);
    const checked = found && readBaseline(file);
    if (!checked?.notices) continue;
    rmSync(file, { force: true });
    news.push([`hermes-tui ended during a sandboxed command in ${checked.workspace}.`, ...checked.notices].join('\n'));
  }
  return news;
}
