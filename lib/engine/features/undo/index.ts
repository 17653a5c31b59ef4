// /undo, /redo, /rollback and /diff. The checkpoints themselves are the turn's.
import type { Session } from '../../agent/session/session.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';

const handlers = {
  ...lazyHandlers(() => import('./undo.js'), ['undo']),
  ...lazyHandlers(() => import('./redo.js'), ['redo']),
  ...lazyHandlers(() => import('./rollback.js'), ['rollback']),
  ...lazyHandlers(() => import('./diff.js'), ['diff']),
};

export const undo = (): Feature => ({ handlers });

export async function changedFiles({ id, checkpoints }: Session, since: number): Promise<string[] | null> {
  return (await import('./changed-files.js')).changedFiles(id, checkpoints, since).catch(() => null);
}
