// A session holds its project's files, so another project's sessions are judged as a read of its folder.
import { resolve } from 'node:path';
import { sanitize } from '../../../base/sanitize.js';
import { checkoutAbove, worktreeHolding } from '../../../protocol/conventions.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { RunControls, ToolContext } from '../../agent/toolbox/tool.js';
import type { Action } from '../../policy/action.js';
import type { Verdict } from '../../policy/situation.js';

/** A session whose header is damaged could be of any project. */
const ANYWHERE = '/';

export interface Access {
  decide: (folder: string | undefined) => Promise<Verdict['decision']>;
  /** Asks if need be. Rejects, in words for the model, unless granted. */
  authorize: (folder: string | undefined) => Promise<void>;
  /** Takes the secrets out of a message. */
  clean: (text: string) => string;
  /** The message is a read, made in that folder, of a file that a rule now guards. */
  isGuardedRead: (text: string, folder: string | undefined) => boolean;
}

/** A repository's worktrees are one project. */
const projectOf = (folder: string) => checkoutAbove(worktreeHolding(folder) ?? folder);

export async function accessFor(
  { secrets, readGuard, signal }: ToolContext,
  { authorize }: RunControls,
  permissions: Permissions,
): Promise<Access> {
  const workspace = permissions.launchFolder;
  const [filter, isGuarded] = await Promise.all([secrets().then((loaded) => loaded.open({ signal })), readGuard()]);
  const reading = (folder = ANYWHERE): Action => ({ kind: 'read', path: folder, skipsGuarded: true });
  const decisions = new Map<string | undefined, Verdict['decision']>();
  async function decide(folder: string | undefined) {
    const isOwn = folder !== undefined && projectOf(folder) === projectOf(workspace);
    const decision = isOwn
      ? 'allow'
      : (decisions.get(folder) ?? (await permissions.judge('session_search', reading(folder))).decision);
    decisions.set(folder, decision);
    return decision;
  }
  return {
    decide,
    async authorize(folder) {
      if ((await decide(folder)) !== 'allow') await authorize(reading(folder));
      decisions.set(folder, 'allow');
    },
    clean: (text) => filter(sanitize(text)).text,
    isGuardedRead(text, folder = workspace) {
      const path = /^read_file (.+?)(?::\d+)?\n/.exec(text)?.[1];
      return path !== undefined && Boolean(isGuarded?.(resolve(folder, path)));
    },
  };
}
