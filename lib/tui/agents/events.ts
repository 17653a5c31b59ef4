// What the engines tell the sessions screen.
import { countOf } from '../../base/amounts.js';
import { oneLine } from '../../base/sanitize.js';
import type { Review as Reviewed } from '../../protocol/changes.js';
import { keyFor } from '../input/keymap.js';
import type { AgentsRequest, Target } from '../state/agents.js';
import { prepend } from '../state/draft.js';
import type { AgentsEvent } from '../state/events.js';
import { closeOverlay } from '../state/overlay.js';
import { keepFor } from '../state/parking.js';
import { isOnSessions, step, withAgents, type Clock, type State, type Step } from '../state/state.js';
import { titleOf } from '../views/work.js';
import { askForBoard, followBoard, withBoard } from '../widgets/overlays/board.js';
import { ask, commentsFor, tell } from './acts.js';
import { withComments } from './comments.js';
import { guestOf, onAnswerRefused, onGuestEditor, onTail, withGuest } from './guest.js';
import { withRows } from './rows.js';

type Done = Extract<AgentsEvent, { type: 'done' }>;

const isReviewOf = ({ agents }: State, target: Target) => agents.review?.target.session_id === target.session_id;

function leaveReview(state: State, target: Target): State {
  return state.overlay?.kind === 'review' && isReviewOf(state, target) && !state.agents.field
    ? closeOverlay(state)
    : state;
}

function withoutStarting(state: State, text: string): State {
  const { starting } = state.agents;
  return withAgents(state, { starting: starting.filter((_, index) => index !== starting.indexOf(text)) });
}

function onStarted(state: State, text: string, { started }: Done): State {
  const { branch, notes = [], session_id } = started ?? {};
  // The choice does not jump away from a request that the user may be reading.
  const awaitedId = state.agents.guest?.dialog ? undefined : session_id;
  const words = [branch ? `Started on ${oneLine(branch)}.` : 'Started.', ...notes].join(' ');
  return tell(withAgents(withoutStarting(state, text), { awaitedId }), words, notes.length > 0 ? 'warning' : 'info');
}

function onDone(state: State, done: Done): State {
  const { request, output = '', isHalted } = done;
  if (request.what === 'refresh' || request.what === 'review') return state;
  if (request.what === 'card') return tell(state, output);
  if (request.what === 'start') return onStarted(state, request.text, done);
  const { target } = request;
  const title = `“${titleOf(target)}”`;
  const others = state.agents.discarded.filter(({ session_id }) => session_id !== target.session_id);
  switch (request.what) {
    case 'reply':
      return tell(state, `Sent to ${title}.`);
    case 'rename':
      return tell(state, `Renamed to “${oneLine(request.title)}”.`);
    case 'stop':
      return tell(state, isHalted ? `Stopped ${title}.` : `Noted; nothing runs in ${title}.`);
    case 'comment':
      return tell(leaveReview(state, target), `Sent ${countOf(request.comments.length, 'comment')} to ${title}.`);
    case 'merge':
      return tell(leaveReview(state, target), output, isHalted ? 'warning' : 'info');
    case 'discard': {
      if (isHalted) return tell(leaveReview(state, target), output, 'warning');
      const left = withAgents(leaveReview(state, target), { discarded: [...others, target] });
      const back = isOnSessions(left) ? keyFor('restore-work') : '/agents restore';
      return tell(left, `Discarded the changes of ${title}; ${back} brings them back.`);
    }
    case 'restore':
      return tell(withAgents(state, { discarded: others }), output);
  }
}

/** What the user wrote goes back to where they wrote it. */
function takeBack(state: State, request: AgentsRequest): State {
  switch (request.what) {
    case 'start': {
      const guest = guestOf(state);
      const rest = withoutStarting(state, request.text);
      return isOnSessions(state)
        ? withGuest(rest, { ...guest, draft: prepend(guest.draft, [request.text]) })
        : { ...rest, draft: prepend(state.draft, [`/agents start ${request.text}`]) };
    }
    case 'reply':
      return keepFor(state, request.target.session_id, request.text);
    case 'comment':
      return withComments(state, request.target, [...request.comments, ...commentsFor(state, request.target)]);
    case 'review':
      return state.agents.review?.changes ? state : leaveReview(state, request.target);
    default:
      return state;
  }
}

function onReviewed(state: State, target: Target, changes: Reviewed): State {
  const { review } = state.agents;
  if (
    !review ||
    !isReviewOf(state, target) ||
    (review.changes?.revision === changes.revision && review.changes.conflicts.join() === changes.conflicts.join())
  )
    return state;
  if (changes.files === 0) return tell(leaveReview(state, target), `“${titleOf(target)}” has no changes.`);
  // A question that was asked about the old diff is not one about the new.
  const renewed = withAgents(state, { review: { ...review, changes }, confirming: undefined });
  return review.changes ? tell(renewed, 'The work has changed; this is how it stands now.', 'warning') : renewed;
}

/** A review that is open is read again when its session has ended a turn. */
function followReview(before: State, state: State): Step {
  const target = state.overlay?.kind === 'review' ? state.agents.review?.target : undefined;
  const stateOf = ({ agents }: State) => agents.rows?.find(({ id }) => id === target?.session_id)?.state;
  const hasEnded = target && stateOf(before) === 'working' && stateOf(state) !== 'working';
  return hasEnded ? ask(state, { what: 'review', target }) : step(state);
}

export function onAgentsEvent(state: State, event: AgentsEvent, { now, epochMs }: Clock): Step {
  switch (event.type) {
    case 'rows': {
      const reviewed = followReview(
        state,
        withRows(withAgents(state, { hosts: event.hosts }), event.rows, event.project),
      );
      const boarded = followBoard(state, reviewed.state);
      return step(boarded.state, ...reviewed.effects, ...boarded.effects);
    }
    case 'board':
      return step(withBoard(state, event.board));
    case 'tail':
      return step(onTail(state, event.sessionId, event.event, epochMs));
    case 'reviewed':
      return step(onReviewed(state, event.target, event.changes));
    case 'done':
      return (event.request.what === 'card' ? askForBoard : step)(onDone(state, event));
    case 'refused': {
      const { request, message } = event;
      const isLost = request.what === 'refresh' && !state.agents.rows;
      const told = tell(
        takeBack(isLost && state.overlay?.kind === 'agents' ? closeOverlay(state) : state, request),
        message,
        'error',
      );
      // It may have been refused because the work has changed.
      return request.what === 'merge' && state.overlay?.kind === 'review'
        ? ask(told, { what: 'review', target: request.target })
        : step(told);
    }
    case 'answer_refused':
      return step(onAnswerRefused(state, event.message));
    case 'proposal_read':
      return onGuestEditor(state, event, now) ?? step(state);
  }
}
