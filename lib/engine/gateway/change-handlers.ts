// Requests about what a session has changed in its worktree. They need no attachment, and open a stored session.
import { timeLimit } from '../../base/waiting.js';
import { worktreeHolding } from '../../protocol/conventions.js';
import { RequestError } from '../../protocol/errors.js';
import type { Params } from '../../protocol/methods.js';
import type { Viewer } from '../agent/feed.js';
import type { Session } from '../agent/session/session.js';
import { reviewing } from '../features/worktrees/index.js';
import { findSession, readHeader } from '../store/sessions/find.js';
import { newId } from '../store/sessions/records.js';
import { type Host, resolveWorkspace } from './host.js';

const REVIEW_MS = 120_000;

export async function get(host: Host, { session_id }: Params<'changes.get'>) {
  const folder = host.services.config.home.sessions;
  const { cwd } =
    host.sessions.find(({ id }) => id === session_id)?.log.header ??
    readHeader(folder, findSession(folder, { idOrTitle: session_id })) ??
    {};
  if (!cwd) throw new RequestError('not_found', `Session ${session_id} cannot be read.`, 'session_id');
  return (await reviewing()).reviewIn(cwd, timeLimit(REVIEW_MS));
}

export function comment(host: Host, params: Params<'changes.comment'>) {
  if (params.comments.length === 0 && !params.note?.trim())
    throw new RequestError('invalid_params', 'Give a comment or a note.', 'comments');
  return holding(host, params.session_id, async (session) => {
    resolveWorkspace(session.log.header.cwd);
    return send(host, session, await (await reviewing()).commentsAsMessage(session, params));
  });
}

export function merge(host: Host, { session_id, revision }: Params<'changes.merge'>) {
  return changing(host, session_id, async (session) =>
    (await reviewing()).mergeWork(session, revision, (text, display) => send(host, session, text, display)),
  );
}

export function discard(host: Host, { session_id }: Params<'changes.discard'>) {
  return changing(host, session_id, async (session) => (await reviewing()).discardWork(session));
}

export function restore(host: Host, { session_id }: Params<'changes.restore'>) {
  return changing(host, session_id, async (session) => ({ output: await (await reviewing()).restoreWork(session) }));
}

/** The turn goes on, and its requests wait, after whoever sent this has gone. */
function send(host: Host, session: Session, text: string, display?: string) {
  if (!session.feed.hasAttendant) host.keeper.park(session);
  session.meter.noteInput();
  const receipt = session.turns.submit(newId(), text, { display });
  session.wake();
  return receipt;
}

function changing<Outcome>(host: Host, id: string, work: (session: Session) => Promise<Outcome>): Promise<Outcome> {
  return holding(host, id, (session) => {
    const treeOf = ({ log }: Session) => worktreeHolding(log.header.cwd);
    const isNeighbour = (other: Session) => other !== session && treeOf(other) && treeOf(other) === treeOf(session);
    const busy = host.sessions.find((other) => isNeighbour(other) && other.activity.current);
    if (busy) throw new RequestError('session_busy', `Session ${busy.id} is working in that worktree; wait for it.`);
    return work(session);
  });
}

async function holding<Outcome>(host: Host, id: string, work: (session: Session) => Promise<Outcome>) {
  // The list must hear of this, also in an engine that nobody has asked for it.
  await host.rows();
  const session = await host.resume({ idOrTitle: id });
  const viewer: Viewer = { attends: false, drives: false, send() {} };
  session.feed.join(viewer);
  try {
    return await work(session);
  } finally {
    await host.keeper.leave(session, viewer);
  }
}
