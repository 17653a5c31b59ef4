// What can be done to a session, by a key in the list or in a review, or by a verb of /agents.
import { countOf } from '../../base/amounts.js';
import { oneLine, sanitize } from '../../base/sanitize.js';
import { DEMO_TASKS, worktreeHolding } from '../../protocol/conventions.js';
import { keyFor } from '../input/keymap.js';
import { wordsOf } from '../paint/row.js';
import type { Agents, AgentsRequest, Target, Work } from '../state/agents.js';
import { asUnseen, START } from '../state/dialog.js';
import { withText } from '../state/draft.js';
import { openOverlay } from '../state/overlay.js';
import { parkDraft } from '../state/parking.js';
import { STILL_OPENING } from '../state/session.js';
import { isOnSessions, othersWanting, step, withAgents, type State, type Step } from '../state/state.js';
import { addNote, hasMessages } from '../state/transcript.js';
import { changesRow, titleOf } from '../views/work.js';
import { guestOf, isListOpen, withGuest } from './guest.js';

type Level = NonNullable<Agents<State>['notice']>['level'];

/** It goes to the chat if the user is there. */
export function tell(state: State, text: string, level: Level = 'info'): State {
  if (state.overlay?.kind === 'pager' && state.overlay.board) return { ...state, hint: oneLine(text) };
  if (!isOnSessions(state)) return { ...state, transcript: addNote(state.transcript, level, text) };
  return withAgents(state, { notice: { text: sanitize(text).trim(), level } });
}

export function ask(state: State, request: AgentsRequest): Step {
  return step(state, { type: 'agents', request });
}

/** The demo's model knows only its own tasks, so they are offered one after the other. */
function offerDemoTask(state: State, index: number): State {
  const guest = guestOf(state);
  const task = state.session?.info.demo && guest.draft.text === '' && DEMO_TASKS[index];
  return task ? withGuest(state, { ...guest, draft: withText(guest.draft, task) }) : state;
}

export function openList(state: State): Step {
  // It opens on what the status bar has been counting.
  const first = othersWanting(state)[0]?.id ?? state.agents.chosenId;
  const opened = withAgents(
    openOverlay(isListOpen(state) ? { ...state, overlay: undefined } : state, { kind: 'agents' }),
    { chosenId: first, query: undefined, notice: undefined },
  );
  return ask(state.agents.guest ? opened : offerDemoTask(opened, 0), { what: 'refresh' });
}

export function closeAll(state: State, now: number): State {
  return { ...asUnseen(state), overlay: undefined, overlayClosedAt: now };
}

export function openSession(state: State, { session_id }: Target): Step {
  if (session_id === state.session?.id) return step(state);
  // A session in which nothing was said has no row to come back by, so its draft comes along.
  const left = hasMessages(state.transcript) ? parkDraft(state) : state;
  return step(left, { type: 'switch', sessionId: session_id });
}

/** A string says why it cannot start yet. From a session in a worktree, a task still starts from the repository. */
export function taskRequest({ session, chosenMode, agents, remoteHost }: State, text: string): AgentsRequest | string {
  if (!session) return STILL_OPENING;
  const { cwd, mode } = session.info;
  const project = remoteHost ? agents.rows?.find(({ id }) => id === session.id)?.project : agents.project;
  return { what: 'start', text, cwd: (worktreeHolding(cwd) && project) || cwd, mode: chosenMode?.mode ?? mode };
}

export function reply(state: State, target: Target, text: string): Step {
  const inputIds = { ...state.inputIds, count: state.inputIds.count + 1 };
  return ask({ ...state, inputIds }, { what: 'reply', target, text, inputId: `${inputIds.prefix}-${inputIds.count}` });
}

export function openReview(state: State, target: Target): Step {
  const opened = withAgents(openOverlay(state, { kind: 'review' }), { review: { target, cursor: 0, top: START } });
  return ask(opened, { what: 'review', target });
}

export const commentsFor = ({ agents }: State, { session_id }: Target) => agents.comments[session_id] ?? [];

export function sendComments(state: State, target: Target): Step {
  const comments = [...commentsFor(state, target)];
  if (comments.length === 0) return step(tell(state, 'There are no comments to send.', 'warning'));
  // They come back if they are refused. Meanwhile a second key cannot send them again.
  const sent = withAgents(state, { comments: { ...state.agents.comments, [target.session_id]: [] } });
  return ask(sent, { what: 'comment', target, comments });
}

export function perform(state: State, request: AgentsRequest): Step {
  if (request.what !== 'start')
    return ask(request.what === 'merge' && isOnSessions(state) ? tell(state, 'Merging…') : state, request);
  const guest = guestOf(state);
  const draft = isOnSessions(state) ? withText(guest.draft, '') : guest.draft;
  const started = withAgents(state, {
    guest: { ...guest, draft, typedAt: undefined },
    starting: [...state.agents.starting, request.text],
  });
  return ask(offerDemoTask(started, DEMO_TASKS.indexOf(request.text) + 1 || -1), request);
}

export function confirm(state: State, request: AgentsRequest, question: string): Step {
  return step(withAgents(state, { confirming: { request, question } }));
}

/** `changes` are those that the user has before them. A review also knows the base, and the revision that it shows. */
export function askToMerge(state: State, target: Target, changes: Work['changes']): Step {
  if (!changes?.files) return step(tell(state, 'It has no changes to merge.', 'warning'));
  const reviewed = state.overlay?.kind === 'review' ? state.agents.review?.changes : undefined;
  const unsent = commentsFor(state, target).length;
  const question = [
    `Merge “${titleOf(target)}”${reviewed ? ` into ${oneLine(reviewed.base)}` : ''}? ${wordsOf(changesRow(changes, true))}.`,
    !changes.merges && 'The session gets the conflict to resolve; your checkout stays as it is.',
    unsent > 0 && `You have ${countOf(unsent, 'unsent comment')}.`,
  ];
  return confirm(state, { what: 'merge', target, revision: reviewed?.revision }, question.filter(Boolean).join(' '));
}

export function askToDiscard(state: State, target: Target, changes: Work['changes']): Step {
  if (!changes?.files) return step(tell(state, 'It has no changes to discard.', 'warning'));
  const what = `the changes to ${countOf(changes.files, 'file')} in “${titleOf(target)}”`;
  return confirm(state, { what: 'discard', target }, `Discard ${what}? ${keyFor('restore-work')} takes that back.`);
}
