import { existsSync } from 'node:fs';
import { requireCapabilities } from '../../protocol/capabilities.js';
import { RequestError } from '../../protocol/errors.js';
import type { Method, Params, Result } from '../../protocol/methods.js';
import type { Attachment } from '../../protocol/shapes.js';
import { formatTranscript } from '../../protocol/transcript.js';
import type { Session } from '../agent/session/session.js';
import { callDetail, toItems } from '../agent/conversation.js';
import { observeCommand, runCommand } from '../commands/dispatch.js';
import { mainCheckoutOf } from '../project/checkout.js';
import { foldersFromGitRoot } from '../project/git-root.js';
import type { SessionQuery } from '../store/sessions/find.js';
import { runWorktreeCommand } from '../features/worktrees/index.js';
import { resolveWorkspace } from './host.js';
import { applyOptions, overridesIn, TAIL_ITEMS } from './joining.js';
import type { Peer } from './peer.js';

/** `reply` writes at once, so that no event can come between a snapshot and its frame. */
export type Handler<M extends Method> = (
  params: Params<M>,
  peer: Peer,
  reply: (result: Result<M>) => void,
) => void | Promise<void>;

const changes = () => import('./change-handlers.js');
const archive = () => import('./archive-handlers.js');
const rows = () => import('./rows/handlers.js');

export const HANDLERS: { [M in Method]: Handler<M> } = {
  'connection.restrict': ({ capabilities }, peer, reply) => {
    peer.restrict(capabilities);
    reply({ capabilities: [...peer.capabilities] });
  },
  'gateway.status': async (_, peer, reply) => reply(await peer.host.status()),
  'session.create': async (params, peer, reply) =>
    join(await peer.host.create(params, await overridesIn(params, peer)), params, peer, reply),
  'session.resume': async (params, peer, reply) => {
    const session = await peer.host.resume(queryOf(params, peer), await overridesIn(params, peer));
    checkWorkspace(session, params, peer);
    join(session, params, peer, reply);
  },
  'session.tail': (params, peer, reply) => reply({ messages: toItems(peer.host.tailOf(queryOf(params, peer))) }),
  'session.list': async (params, { host }, reply) => reply(await (await archive()).list(host, params)),
  'session.search': async (params, peer, reply) =>
    reply(await (await archive()).search(peer.host, params, peer.nextSearch())),
  'session.preview': async (params, { host }, reply) => reply(await (await archive()).preview(host, params)),
  'session.rename': async (params, { host }, reply) => reply(await (await archive()).rename(host, params)),
  'session.worktree': async ({ session_id, arg }, peer, reply) =>
    reply(await runWorktreeCommand(peer.session(session_id), arg)),
  'changes.get': async (params, { host }, reply) => reply(await (await changes()).get(host, params)),
  'changes.comment': async (params, { host }, reply) => reply(await (await changes()).comment(host, params)),
  'changes.merge': async (params, { host }, reply) => reply(await (await changes()).merge(host, params)),
  'changes.discard': async (params, { host }, reply) => reply(await (await changes()).discard(host, params)),
  'changes.restore': async (params, { host }, reply) => reply(await (await changes()).restore(host, params)),
  'session.delete': async (params, { host }, reply) => reply(await (await archive()).remove(host, params)),
  'session.export': async ({ session_id, format, redact }, peer, reply) => {
    const { feed, log, services } = peer.caller(session_id).session;
    const outgoing = redact ? new (await import('../secrets/outgoing.js')).OutgoingText(services.config) : undefined;
    const transcript = { session_id, title: log.header.title, messages: feed.transcript };
    reply({ session_id, text: formatTranscript(transcript, format, outgoing && ((text) => outgoing.recorded(text))) });
  },
  'session.ready': async ({ session_id }, peer, reply) => {
    const { session, commands } = peer.caller(peer.session(session_id).id);
    await Promise.all([commands.loadAdded(), session.ready()]);
    reply({});
  },
  'session.report': async ({ session_id, since }, peer, reply) =>
    reply(await (await import('./report.js')).report(peer.session(session_id), since)),
  'session.events.since': ({ session_id, replay_epoch, last_sequence }, peer, reply) => {
    const { feed } = peer.caller(session_id).session;
    const events = replay_epoch === feed.epoch ? feed.eventsSince(last_sequence) : undefined;
    reply({ events: events ?? [], snapshot_required: !events });
  },
  'session.detach': async ({ session_id, hang_up }, peer, reply) =>
    reply({ detached: await peer.host.keeper.detach(peer.session(session_id), hang_up) }),
  'session.close': async ({ session_id, keep }, peer, reply) => {
    const session = peer.session(session_id);
    const goes_on = keep && (await peer.host.keeper.keepWork(session, keep));
    await peer.leave(session.id);
    reply({ goes_on });
  },
  'session.away': ({ session_id, away }, peer, reply) => {
    const { session, viewer } = peer.attachment(session_id);
    viewer.isAway = away || viewer.isGlance;
    session.feed.onAudienceChange();
    peer.host.keeper.reviewSoon(session_id);
    reply({});
  },
  'session.interrupt': (params, peer, reply) => {
    const session = sessionInTurn(params, peer);
    session.interrupt();
    reply(session.state);
  },
  'session.stop': ({ session_id }, peer, reply) => {
    const stopped = peer.session(session_id).stop();
    reply({ stopped: stopped.filter(({ kind }) => kind === 'process' || kind === 'task').length });
  },
  'terminal.input': ({ session_id, id, data }, peer, reply) => {
    if (!peer.session(session_id).terminals.type(id, data)) {
      throw new RequestError('not_found', 'That command is not running, so the keys went nowhere.', 'id');
    }
    reply({});
  },
  'prompt.submit': async ({ session_id, input_id, text, display, typed, attachments: given }, peer, reply) => {
    const attachments = given?.length ? await loadAttachments(given, peer.session(session_id)) : undefined;
    const { session, viewer, unattended } = peer.attachment(session_id);
    if (!viewer.isGlance) viewer.drives = true;
    else if (!session.feed.hasAttendant) peer.host.keeper.park(session);
    session.meter.noteInput();
    reply(
      session.turns.submit(input_id, text, {
        unattended,
        display,
        attachments,
        // One that had to wait has the whole bound too.
        onStart: () => session.meter.noteInput(),
        hasSender: () => peer.isAttachedTo(session_id),
        whenBusy:
          typed && peer.capabilities.has('session:control')
            ? session.services.config.settings['display.busy_input_mode']
            : 'queue',
      }),
    );
  },
  'prompt.receipt': ({ session_id, admission_id }, peer, reply) =>
    reply(peer.caller(session_id).session.turns.receipt(admission_id)),
  'prompt.cancel': ({ session_id, admission_id, queued_only }, peer, reply) => {
    const session = peer.session(session_id);
    const receipt = session.turns.receipt(admission_id);
    reply(queued_only && receipt.status !== 'queued' ? receipt : session.turns.cancel(admission_id));
  },
  'workspace.files': async ({ session_id, query, limit = 50 }, peer, reply) => {
    const { workspace, services } = peer.caller(session_id).session;
    const { findFiles } = await import('./workspace-files.js');
    reply(await findFiles(workspace, services.config.shellEnv, query, limit));
  },
  'attachment.check': async ({ session_id, attachment }, peer, reply) => {
    await loadAttachments([attachment], peer.session(session_id));
    reply({});
  },
  'session.mutate': ({ session_id, payload, expected_revision }, peer, reply) => {
    const session = peer.session(session_id);
    if (expected_revision !== undefined && expected_revision !== session.state.revision) {
      throw new RequestError('revision_conflict', 'The session has changed since then.', 'expected_revision');
    }
    session.choose(payload);
    reply(session.state);
  },
  'shell.exec': async ({ session_id, command }, peer, reply) =>
    reply({ state: await peer.session(session_id).runUserCommand(command) }),
  'approval.respond': ({ prompt_id, choice, reason, hunks, rest, rules, ...params }, peer, reply) => {
    const { prompts, meter } = inTurn(peer.caller(params.session_id).session, params);
    meter.noteInput();
    reply(resolution(prompts.answer(prompt_id, { kind: 'choice', choice, reason, hunks, rest, rules })));
  },
  'approval.smart': async ({ prompt_id, ...params }, peer, reply) => {
    const session = sessionInTurn(params, peer);
    const request = session.prompts.open.find((prompt) => prompt.prompt_id === prompt_id);
    if (request?.kind === 'approval' && request.offers_smart)
      await (await import('../commands/approvals.js')).switchMode(session, 'smart');
    reply(resolution(session.prompts.answer(prompt_id, { kind: 'smart' })));
  },
  'approval.edit': ({ prompt_id, command, ...params }, peer, reply) =>
    reply(resolution(sessionInTurn(params, peer).prompts.answer(prompt_id, { kind: 'edit', command }))),
  'approval.text': async ({ session_id, prompt_id, ...file }, peer, reply) =>
    reply({ text: await peer.session(session_id).prompts.proposedText(prompt_id).read(file) }),
  'approval.rewrite': async ({ prompt_id, path, hunks, text, ...params }, peer, reply) => {
    const { prompts } = sessionInTurn(params, peer);
    const file = { path, hunks };
    await prompts.proposedText(prompt_id).check(file, text);
    reply(resolution(prompts.answer(prompt_id, { kind: 'rewrite', file, text })));
  },
  'approval.touch': ({ session_id, prompt_id }, peer, reply) => {
    peer.session(session_id).prompts.touch(prompt_id);
    reply({});
  },
  'clarify.respond': ({ prompt_id, answer, ...params }, peer, reply) => {
    const { prompts } = inTurn(peer.caller(params.session_id).session, params);
    const prompt = prompts.open.find((open) => open.prompt_id === prompt_id);
    if (prompt?.kind !== 'approval' && prompt?.loosens) requireCapabilities(peer.capabilities, ['session:approve']);
    reply(resolution(prompts.answer(prompt_id, { kind: 'question', text: answer })));
  },
  'tool.detail': ({ session_id, id }, peer, reply) => {
    const { feed, log } = peer.session(session_id);
    reply(callDetail(feed, log.entries, id));
  },
  'slash.exec': async ({ session_id, command }, peer, reply) =>
    reply(await runCommand(command, peer.caller(session_id))),
  'command.dispatch': async ({ session_id, name, arg = '' }, peer, reply) =>
    reply(await runCommand(`${name} ${arg}`, peer.caller(session_id))),
  'command.observe': async ({ session_id, name, arg = '' }, peer, reply) => {
    const observe = observeCommand(`${name} ${arg}`, peer.caller(session_id));
    reply({ queued: observe !== undefined });
    await observe?.();
  },
  'commands.catalog': async ({ session_id }, peer, reply) => {
    const { catalogOf } = await import('../commands/help.js');
    const origin = session_id ? peer.caller(session_id) : undefined;
    reply(await (origin ? catalogOf(origin.session, origin.commands) : peer.host.withScratchSession(catalogOf)));
  },
  'rows.watch': async ({ primary = false }, peer, reply) => {
    const list = await peer.host.rows();
    peer.watchRows(list, primary);
    const { sockets } = peer.host.services.config.home;
    reply({ rows: list.live, stored: primary ? list.stored : undefined, pid: process.pid, sockets });
  },
  'rows.project': async (params, _, reply) => reply((await rows()).project(params)),
  'rows.refresh': async ({ stored = false }, { host }, reply) => {
    await (await host.rows()).measure(undefined, stored);
    reply({});
  },
  'rows.glance': ({ session_id }, peer, reply) => {
    const { session } = peer.caller(session_id);
    peer.attach(session, false, true);
    const snapshot = session.snapshot();
    reply({ ...snapshot, messages: snapshot.messages.slice(-TAIL_ITEMS) });
  },
  'rows.tail': async (params, { host }, reply) => reply((await rows()).tail(host, params)),
  'rows.start': async (params, peer, reply) =>
    reply(await (await rows()).start(peer.host, params, await overridesIn(params, peer))),
  'rows.reply': async (params, { host }, reply) => reply(await (await rows()).reply(host, params)),
  'rows.stop': async (params, { host }, reply) => reply(await (await rows()).stop(host, params)),
};

type Joining = Params<'session.create' | 'session.resume'>;

function join(
  session: Session,
  options: Joining,
  peer: Peer,
  reply: (snapshot: Result<'session.create'>) => void,
): void {
  try {
    applyOptions(session, options);
  } catch (error) {
    void peer.host.keeper.closeIfUnwatched(session);
    throw error;
  }
  peer.attach(session, options.unattended ?? false);
  reply(session.snapshot());
  session.wake();
}

/** A person can still read and talk in a session whose folder is gone. A script would take its answer for work done. */
function checkWorkspace(session: Session, { unattended }: Joining, { host }: Peer): void {
  const { id, log, feed } = session;
  if (existsSync(log.header.cwd) || feed.viewers.size > 0 || session.work.isPending) return;
  const text = `This session's folder ${log.header.cwd} is gone. To go on in another, run "hermes-tui sessions move ${id}" there.`;
  if (unattended) {
    void host.keeper.closeIfUnwatched(session);
    throw new RequestError('cwd_unavailable', text);
  }
  session.notify('warning', text);
}

async function loadAttachments(given: Attachment[], { log, permissions, notify, secrets }: Session) {
  return (await import('../agent/session/attachments.js')).loadAttachments(given, log, permissions, notify, secrets);
}

function queryOf(
  { session_id, title, latest, live, cwd, unattended }: Params<'session.resume'>,
  { host }: Peer,
): SessionQuery {
  const idOrTitle = session_id ?? title ?? (live ? host.sessions[0]?.id : undefined);
  if (idOrTitle) return { idOrTitle };
  if (latest && !cwd) return { latestIn: undefined };
  if (latest && cwd) {
    const latestIn = resolveWorkspace(cwd);
    // A script that goes on with its folder's conversation must not be led elsewhere by the user's other work.
    return { latestIn, isWorktree: worktreesOf(latestIn), prefersOwn: unattended };
  }
  throw new RequestError('invalid_params', 'Give session_id, title or latest.', 'session_id');
}

/** From inside a worktree there are none, so that its own sessions are found. */
function worktreesOf(folder: string): (cwd: string) => boolean {
  const known = new Map<string, boolean>();
  const isWorktree = (cwd: string) => {
    const [[own], [other]] = [foldersFromGitRoot(folder), foldersFromGitRoot(cwd)];
    return other !== own && existsSync(cwd) && mainCheckoutOf(other) === own;
  };
  return (cwd) => known.get(cwd) ?? Boolean(known.set(cwd, isWorktree(cwd)).get(cwd));
}

function sessionInTurn(params: Params<'session.interrupt'>, peer: Peer): Session {
  return inTurn(peer.session(params.session_id), params);
}

function inTurn(session: Session, { execution_generation }: Params<'session.interrupt'>): Session {
  if (execution_generation !== undefined && execution_generation !== session.state.execution_generation) {
    throw new RequestError('stale_generation', 'That turn is over.', 'execution_generation');
  }
  return session;
}

function resolution(wasOpen: boolean): Result<'approval.respond'> {
  return { status: wasOpen ? 'resolved' : 'already_resolved' };
}
