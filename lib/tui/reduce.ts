import { oneLine, sanitize } from '../base/sanitize.js';
import { agents } from './agents/index.js';
import { detach, refuseCommand } from './commands/client-commands.js';
import { showReport } from './commands/reports.js';
import { runLine, submitDraft, submitLine } from './commands/submit.js';
import { layOut } from './layout.js';
import { copySelection, endSelection, extendSelection, onWheel, startSelection } from './mouse.js';
import type { Size } from './paint/pane.js';
import { onKeystroke } from './routing.js';
import { armIfDue, armsAt, asUnseen, heldUntil, showNextPrompt, touch } from './state/dialog.js';
import { prepend } from './state/draft.js';
import type { ScreenEvent } from './state/events.js';
import { onModeSettled, sendModeIfDue } from './state/mode.js';
import { acknowledge, send, sendForCommand, showNoticeIfDue } from './state/outbox.js';
import { unpark } from './state/parking.js';
import { onEngineLost, onLeft, onSessionEvent, onSnapshot, takeBack } from './state/session.js';
import { attended, step, type Clock, type State, type Step } from './state/state.js';
import { addNote, fromItems } from './state/transcript.js';
import { SPINNER_FRAME_MS } from './views/time.js';
import { retrySearch } from './widgets/chat/search-keys.js';
import { onComposerEvent } from './widgets/composer/events.js';
import { followDraft } from './widgets/composer/undo.js';
import { onFinding } from './widgets/overlays/findings.js';
import { dialogs } from './widgets/popup/index.js';
import { followCommand, stepsOutAt } from './widgets/step-in/keys.js';
import { toolLog } from './widgets/tool-log/index.js';

/** Pure: all that the screen does follows from its events and their times. */
export function reduce(state: State, event: ScreenEvent, clock: Clock): Step {
  const next = apply(state, event, clock);
  const followed = followCommand(followDraft(state, showNoticeIfDue(next.state), event), clock.now);
  const asking = showNextPrompt(followed, clock.now);
  const prompted = { ...next, state: agents?.followChosen(asking, clock.now) ?? asking };
  return toolLog?.followChosenCall(prompted) ?? prompted;
}

/** When the next `tick` is due. Undefined when idle, so that no timer runs. */
export function nextTickAt(state: State, now: number): number | undefined {
  const delays = [heldUntil(attended(state)), armsAt(attended(state)), stepsOutAt(state), state.chosenMode?.sendAt];
  const times = [...delays, nextAnimationAt(state, now)].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function nextAnimationAt({ dialog, running, overlay }: State, now: number): number | undefined {
  const following = (period: number, origin = 0) => now + period - ((now - origin) % period);
  // For the ages of the rows.
  if (overlay?.kind === 'agents') return following(running && !dialog ? SPINNER_FRAME_MS : 1000);
  if (dialog) return dialog.prompt.kind === 'approval' ? following(1000, dialog.touchedAt) : undefined;
  return running ? following(SPINNER_FRAME_MS) : undefined;
}

function withError(state: State, message: string): State {
  return { ...state, transcript: addNote(state.transcript, 'error', message) };
}

function searchAgain(state: State): State {
  return retrySearch(state, layOut(state).chat.viewport);
}

function resize(state: State, size: Size): State {
  const resized = { ...state, size };
  return layOut(resized).popup ? resized : asUnseen(resized);
}

function apply(state: State, event: ScreenEvent, { now, epochMs }: Clock): Step {
  switch (event.type) {
    case 'keystroke':
      return onKeystroke(endSelection(state), event.widget, event.stroke, now);
    case 'wheel':
      return onWheel(endSelection(state), event.widget, event.direction);
    case 'mouse_down':
      return step(startSelection(endSelection(state), event.widget, event.point));
    case 'mouse_moved':
      return step(extendSelection(state, event.point));
    case 'mouse_up':
      return copySelection(state, { now, epochMs });
    case 'library_loaded':
      return step(searchAgain(state));
    case 'copied':
      return step({ ...state, hint: event.outcome });
    case 'tick': {
      // In this order, a key that came too early is dropped even when one late tick is due for both.
      const own = state.dialog?.held && dialogs?.releaseIfDue(state, now, layOut(state).popup);
      const released = own || agents?.onGuestTick(state, now) || step(state);
      const moded = sendModeIfDue(armIfDue(released.state, now), now);
      const isOut = now >= (stepsOutAt(state) ?? Infinity);
      return step(
        isOut ? { ...moded.state, steppedIn: undefined } : moded.state,
        ...released.effects,
        ...moded.effects,
      );
    }
    case 'resized':
      return step(resize(state, event.size));
    case 'continued':
      return step(asUnseen(agents?.withGuestUnseen(state) ?? state), { type: 'repaint' });
    case 'dialog_painted':
      if (agents && attended(state) !== state) return agents.onGuestPainted(state, event.promptId, now);
      if (state.dialog?.prompt.prompt_id !== event.promptId) return step(state);
      return touch((state.rewrite && dialogs?.returnToRewritten(state, layOut(state).popup)) ?? state, now);
    case 'proposal_read':
      return dialogs?.onRewriteEvent(state, event, now) ?? step(state);
    case 'composer':
      return (
        agents?.onGuestEditor(state, event.event, now) ??
        dialogs?.onRewriteEvent(state, event.event, now) ??
        onComposerEvent(state, event.event, submitDraft)
      );
    case 'initial_prompt':
      return send(state, event.text);
    case 'initial_command':
      return submitLine(state, event.line);
    case 'attached':
      return step({ ...state, attachments: event.attachments });
    case 'attachment_refused':
      return step(refuseCommand(detach(state, event.attachment), event.line, event.message));
    case 'snapshot':
      return step(searchAgain(onSnapshot(state, event.snapshot)));
    case 'event':
      return step(onSessionEvent(state, event.event, epochMs));
    case 'connecting':
      return step({ ...state, readOnly: event.readOnly, remoteHost: event.remoteHost });
    case 'settings': {
      const next = { ...state, settings: event.settings, settingsProblem: event.problem };
      return step(event.problem && event.problem !== state.settingsProblem ? withError(next, event.problem) : next);
    }
    case 'dictation_failed':
      return step(withError({ ...state, hint: undefined }, event.message));
    case 'dictated':
      return step({ ...state, draft: prepend(state.draft, [sanitize(event.text)]), hint: undefined });
    case 'agents':
      return agents?.onAgentsEvent(state, event.event, { now, epochMs }) ?? step(state);
    case 'left':
      return step(onLeft(state, event.left));
    case 'switch_refused':
      return step(withError(unpark(state), event.message));
    case 'detached':
      return step({ ...state, isDetached: true }, { type: 'quit' });
    case 'tail':
      return step({ ...state, transcript: fromItems(event.messages) });
    case 'engine_lost':
      return step(onEngineLost(state));
    case 'failed':
      return step(state, { type: 'fail', message: event.message });
    case 'submit_acknowledged':
      return step(acknowledge(state, event.inputId, event.finished));
    case 'submit_refused': {
      const refused = state.outbox.filter(({ input_id }) => input_id === event.inputId);
      if (refused.length === 0) return step(state);
      const next = withError(takeBack(state, refused), event.message);
      // A long queue pushes the note out of sight.
      return step(state.queued.length > 0 ? { ...next, hint: oneLine(event.message) } : next);
    }
    case 'command_output':
      return step(showReport(state, event));
    case 'found':
      if (event.finding.what === 'call') return toolLog?.withDetail(state, event.finding) ?? step(state);
      return onFinding(state, event.finding, epochMs);
    case 'command_message':
      return sendForCommand(state, event);
    case 'command_refused':
      return step(refuseCommand(state, event.line, event.message));
    case 'alias_resolved':
      return runLine(state, event.line);
    case 'shell_refused':
      return step({ ...state, draft: prepend(state.draft, [event.line]) });
    case 'mode_settled':
      return step(onModeSettled(state, event.mode));
    case 'keys_refused':
      return step(state.steppedIn?.hasEnded === false ? { ...state, hint: oneLine(event.message) } : state);
    case 'answer_refused':
      // One answer may have closed several requests.
      return step(withError({ ...state, answeredIds: [], hint: oneLine(event.message) }, event.message));
    case 'request_failed':
      return step(withError(state, event.message));
  }
}
