// What a reviewer can do with a session's worktree.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { redact } from '../../../base/secrets/redact.js';
import type { Changes, MergeResult, Review } from '../../../protocol/changes.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Params, Result } from '../../../protocol/methods.js';
import type { Session } from '../../agent/session/session.js';
import { linkedGitFolder } from '../../project/checkout.js';
import { unavailable } from './checkout.js';
import { changesMoved } from './claims.js';
import { discard, restore } from './discard.js';
import { changesOf, reviewOf } from './inspect.js';
import { merge, type Merged } from './merge.js';
import { type OpenTree, Repository } from './repository.js';

const MAX_SUBJECT = 72;
const MAX_QUOTE = 300;

function treeAround(cwd: string): string {
  const path = worktreeHolding(cwd);
  if (path) return path;
  throw unavailable(`That session works in ${cwd} itself, not in a worktree; /diff there shows what changed.`);
}

/** Git and the disk fail in ways that are the user's to mend, not faults of ours. */
function explain(error: unknown): never {
  throw error instanceof RequestError ? error : unavailable(`${messageOf(error).replace(/\.$/, '')}.`);
}

export async function changesIn(cwd: string, signal: AbortSignal): Promise<Changes | undefined> {
  const path = worktreeHolding(cwd);
  return path && linkedGitFolder(path) ? changesOf(await Repository.open(path, signal)) : undefined;
}

export function reviewIn(cwd: string, signal: AbortSignal): Promise<Review> {
  return Repository.open(treeAround(cwd), signal).then(reviewOf).catch(explain);
}

/** No turn runs in the session meanwhile, and no other merge in the repository. */
function change<Outcome>(session: Session, verb: string, work: (tree: OpenTree, title: string) => Promise<Outcome>) {
  const path = treeAround(session.log.header.cwd);
  if (session.activity.current || session.work.list('task').length + session.work.list('subagent').length > 0)
    throw new RequestError('session_busy', `That session is still working; wait for it or stop it, then ${verb}.`);
  const title = clipEnd(oneLine(redact(session.log.header.title)), MAX_SUBJECT) || basename(path);
  return session.activity
    .occupy(verb, async (signal) => {
      if (verb === 'restore' && !existsSync(path))
        await (await Repository.around(dirname(dirname(path)), signal)).reopen(basename(path));
      const tree = await Repository.open(path, signal);
      return tree.repository.exclusively(() => work(tree, title));
    })
    .catch(explain)
    .finally(() => changesMoved.emit('change', Repository.rootOf(path)));
}

/** Where there is a conflict, `send` gets the message that asks the session to resolve it. */
export async function mergeWork(
  session: Session,
  revision: string | undefined,
  send: (text: string, display: string) => void,
): Promise<MergeResult> {
  const { request, ...result }: Merged = await change(session, 'merge', (tree, title) => merge(tree, title, revision));
  if (request) send(request, `Resolve the conflicts in ${clipEnd(result.conflicts.join(', '), MAX_QUOTE)}`);
  if (result.outcome === 'merged') tell(session, result.output, 'The user has committed and merged your work so far.');
  return result;
}

export async function discardWork(session: Session): Promise<Result<'changes.discard'>> {
  const output = await change(session, 'discard', discard);
  if (!output) return { outcome: 'nothing', output: 'There is nothing to discard.' };
  tell(session, output, 'The user has discarded all your unmerged work. The files are as they were before it.');
  return { outcome: 'discarded', output: `${output} To take that back: hermes-tui agents restore ${session.id}` };
}

export async function restoreWork(session: Session): Promise<string> {
  const output = await change(session, 'restore', restore);
  tell(session, output, 'The user has brought back the work that was discarded.');
  return output;
}

function tell({ notify, turns }: Session, forUser: string, forModel: string): void {
  notify('info', forUser);
  turns.tellModel(`[${forModel}]`);
}

/** The lines are quoted from files, so they pass the filter that any file does. */
export async function commentsAsMessage(session: Session, { comments, note }: Params<'changes.comment'>) {
  const filter = await session.secrets();
  const parts = comments.map(async ({ path, line, side, quote, text }) => {
    const place = `${oneLine(path)}${line ? `:${line}` : ''}${side === 'old' ? ' (a line that you removed)' : ''}`;
    const quoted = quote?.trim() && `> ${clipEnd(oneLine((await filter.apply(quote)).text), MAX_QUOTE)}`;
    return [place, quoted, text.trim()].filter(Boolean).join('\n');
  });
  const opening = 'I have reviewed your changes. Please deal with each comment.';
  return [opening, ...(await Promise.all(parts)), note?.trim()].filter(Boolean).join('\n\n');
}
