// Git worktrees for sessions and cards: making them, and reviewing and merging what they hold.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import type { Changes } from '../../../protocol/changes.js';
import type { Result } from '../../../protocol/methods.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Session } from '../../agent/session/session.js';
import { mainCheckoutOf } from '../../project/checkout.js';
import type { Feature } from '../feature.js';
import type { EarlierWork } from './follow.js';
import type { Repository } from './repository.js';
import type { TaskPlace } from './tasks.js';
import type { SetUpParts } from './set-up.js';
import { claim, JOURNAL } from './claims.js';

export { changesMoved } from './claims.js';

export function worktrees({ id, log, services, permissions, notify, turns }: Session): Feature {
  const tree = worktreeHolding(log.header.cwd);
  let release: (() => void) | undefined;
  let hasHadTurn = false;
  return {
    wake() {
      try {
        if (tree) release ??= claim(tree, id);
      } catch (error) {
        services.debugLog('Cannot mark the worktree as in use', error);
      }
      const main = mainCheckoutOf(permissions.project.root);
      if (existsSync(join(main, '.git', JOURNAL)))
        repairMerge(main).then(
          (path) => path && notify('warning', `A merge into ${path} was cut off, and has been taken back.`),
          (error: unknown) => notify('error', `A merge was cut off, and cannot be taken back: ${messageOf(error)}`),
        );
    },
    async beforeTurn(signal) {
      if (!tree || hasHadTurn) return;
      hasHadTurn = true;
      const parts = { config: services.config, environment: () => permissions.environment(), notify };
      const problem = await setUpTree(tree, parts, signal);
      if (problem) turns.tellModel(`[${problem}]`);
    },
    close: () => release?.(),
  };
}

async function repairMerge(folder: string): Promise<string | undefined> {
  const repository = await repositoryAround(folder, new AbortController().signal);
  return repository.exclusively((repaired) => Promise.resolve(repaired));
}

export async function runWorktreeCommand(session: Session, arg: string): Promise<Result<'session.worktree'>> {
  return (await import('./command.js')).worktree(session, arg);
}

export async function repositoryAround(folder: string, signal: AbortSignal): Promise<Repository> {
  return (await import('./repository.js')).Repository.around(folder, signal);
}

/** A new worktree named after the task. Outside git, the folder itself, with a note that says so. */
export async function placeForTask(cwd: string, task: string, signal: AbortSignal): Promise<TaskPlace> {
  return (await import('./tasks.js')).placeForTask(cwd, task, signal);
}

export async function setUpTree(path: string, parts: SetUpParts, signal: AbortSignal): Promise<string | undefined> {
  return (await import('./set-up.js')).setUp(path, parts, signal);
}

export async function takeOver(path: string, earlier: EarlierWork[], signal: AbortSignal): Promise<string | undefined> {
  return (await import('./follow.js')).takeOver(path, earlier, signal);
}

export const reviewing = () => import('./review-commands.js');

/** Undefined outside our worktrees. */
export async function changesIn(cwd: string, signal: AbortSignal): Promise<Changes | undefined> {
  return worktreeHolding(cwd) ? (await reviewing()).changesIn(cwd, signal) : undefined;
}
