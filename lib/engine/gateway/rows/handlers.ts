// Requests from the list of sessions. None of them needs the session to be open on a screen.
import { statSync } from 'node:fs';
import { timeLimit } from '../../../base/waiting.js';
import type { Layer } from '../../../config/overrides.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Params, Result } from '../../../protocol/methods.js';
import { toItems } from '../../agent/conversation.js';
import type { Session } from '../../agent/session/session.js';
import { placeForTask } from '../../features/worktrees/index.js';
import { readSession } from '../../store/sessions/archive.js';
import { findSession } from '../../store/sessions/find.js';
import { newId } from '../../store/sessions/records.js';
import { sessionFile } from '../../store/sessions/session-log.js';
import { QUICK_TO_OPEN_BYTES, readTail } from '../../store/sessions/tail.js';
import { type Host, resolveWorkspace } from '../host.js';
import { applyOptions, TAIL_ITEMS } from '../joining.js';
import { placeOf } from './place.js';

const CHECKOUT_PATIENCE_MS = 10 * 60 * 1000;
const NO_WORKTREE_THERE = 'Worktrees are folders of this machine, so the task works in the far folder itself.';

export async function start(
  host: Host,
  params: Params<'rows.start'>,
  overrides: Layer[],
): Promise<Result<'rows.start'>> {
  const { text, cwd: given, in_place, mode, ...options } = params;
  const folder = resolveWorkspace(given);
  await host.requireSocket('a task cannot be left to it');
  // Before a worktree is made for it.
  const isOutOfReach = await host.withScratchSession(async (session) => {
    applyOptions(session, options, folder);
    const { settings } = session.services.config;
    const backend = settings['terminal.backend'];
    return backend === 'ssh' || (backend === 'docker' && !settings['terminal.docker_mount_cwd_to_workspace']);
  }, overrides);
  const { cwd, branch, notes } =
    in_place || isOutOfReach
      ? { cwd: folder, branch: undefined, notes: in_place ? [] : [NO_WORKTREE_THERE] }
      : await placeForTask(folder, text, timeLimit(CHECKOUT_PATIENCE_MS));
  const session = await host.create({ cwd, source: 'task' }, overrides);
  await leaveWith(host, session, () => {
    applyOptions(session, options);
    // A mode that the run gave is not stored.
    if (mode && mode !== session.services.config.overrides.mode) session.choose({ mode });
    for (const note of notes) session.notify('info', note);
    session.turns.submit(newId(), text);
  });
  return { session_id: session.id, cwd, branch: branch ?? null, notes };
}

export async function reply(host: Host, { session_id, text, input_id }: Params<'rows.reply'>) {
  await host.rows();
  const session = await host.resume({ idOrTitle: session_id });
  return leaveWith(host, session, () => {
    resolveWorkspace(session.log.header.cwd);
    session.meter.noteInput();
    return session.turns.submit(input_id, text, { onStart: () => session.meter.noteInput() });
  });
}

/** Gives a session work that goes on with nobody attached, and whose requests wait. */
async function leaveWith<Outcome>(host: Host, session: Session, giveWork: () => Outcome): Promise<Outcome> {
  if (!session.feed.hasAttendant) host.keeper.park(session);
  try {
    const outcome = giveWork();
    session.wake();
    return outcome;
  } catch (error) {
    await host.keeper.closeIfUnwatched(session);
    throw error;
  }
}

export async function stop(host: Host, { id }: Params<'rows.stop'>): Promise<Result<'rows.stop'>> {
  const list = await host.rows();
  const own = host.work
    .list()
    .filter((work) => work.workerSessionId === id || (work.kind === 'task' && work.id === id));
  for (const work of own) work.stop();
  const stopped = [...own, ...(host.sessions.find((session) => session.id === id)?.stop() ?? [])];
  if (!list.dismiss(id) && stopped.length === 0)
    throw new RequestError('not_found', `No listed session has the id ${id}.`, 'id');
  return { stopped: stopped.length > 0 };
}

export function project({ cwd }: Params<'rows.project'>): Result<'rows.project'> {
  return { project: placeOf(resolveWorkspace(cwd)).project };
}

export function tail(host: Host, { session_id }: Params<'rows.tail'>): Result<'rows.tail'> {
  const folder = host.services.config.home.sessions;
  const id = findSession(folder, { idOrTitle: session_id });
  const path = sessionFile(folder, id);
  const branch = statSync(path).size < QUICK_TO_OPEN_BYTES ? readSession(folder, id).branch : readTail(path);
  return { messages: toItems(branch).slice(-TAIL_ITEMS) };
}
