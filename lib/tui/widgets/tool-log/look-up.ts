// An item holds only the end of its output. The whole of the chosen call is asked for, and again whenever it changes.
import { isRecord } from '../../../base/json.js';
import { oneLine, sanitize } from '../../../base/sanitize.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import type { Effect, Finding } from '../../state/events.js';
import { step, type State, type Step } from '../../state/state.js';
import type { CallDetail, CallPart, Overlay, ToolFocus } from '../../state/widgets.js';
import { callLines, callTitle } from '../../views/call-page.js';
import { withLines } from '../../views/lines.js';
import { chosenCallOf } from './listing.js';

function focusUnder(overlay: Overlay | undefined): ToolFocus | undefined {
  return overlay?.kind === 'tools' ? overlay : overlay && focusUnder(overlay.under);
}

export function detailOf({ chosenCall }: State, call: ToolItem): CallDetail | undefined {
  return chosenCall?.asked.id === call.id ? chosenCall.detail : undefined;
}

/** One request at a time, so a key that is held down or a flood of output never builds a queue. */
export function followChosenCall(next: Step): Step {
  const { state, effects } = next;
  const focus = focusUnder(state.overlay);
  const call = focus && chosenCallOf(state, focus);
  if (!call || state.chosenCall?.isAwaited || state.chosenCall?.asked === call) return next;
  const chosenCall = { asked: call, isAwaited: true, detail: detailOf(state, call) };
  return step({ ...state, chosenCall }, ...effects, { type: 'look_up', lookup: { what: 'call', id: call.id } });
}

function copyOf(call: ToolItem, { input, output }: CallDetail, part: CallPart): Effect {
  const copy = (what: string, text: string): Effect => ({ type: 'copy', what, text: sanitize(text) });
  if (part === 'result') return call.diff ? copy('the diff', call.diff) : copy('the output', output);
  // The summary is the command as it ran, after any edit, but a long one is cut.
  const command = isRecord(input) && call.summary.endsWith('…') ? input.command : undefined;
  return copy(
    call.name === 'terminal' ? 'the command' : 'the line',
    typeof command === 'string' ? command : call.summary,
  );
}

function shownIn(overlay: Overlay | undefined, call: ToolItem, detail: CallDetail): Overlay | undefined {
  if (overlay?.kind !== 'pager') return overlay;
  // The list of keys may lie over the call.
  if (overlay.call?.id !== call.id) return { ...overlay, under: shownIn(overlay.under, call, detail) };
  return { ...withLines(overlay, callLines(call, detail)), title: oneLine(callTitle(call)), call };
}

export function withDetail(state: State, { id, copies, detail, problem }: Extract<Finding, { what: 'call' }>): Step {
  const { chosenCall, transcript, overlay } = state;
  const call = transcript.calls.findLast((each) => each.id === id);
  if (copies)
    return call && detail
      ? step(state, copyOf(call, detail, copies))
      : step({ ...state, hint: problem && oneLine(problem) });
  if (chosenCall?.asked.id !== id) return step(state);
  const answered = { ...state, chosenCall: { ...chosenCall, isAwaited: false, detail: detail ?? chosenCall.detail } };
  return step(call && detail ? { ...answered, overlay: shownIn(overlay, call, detail) } : answered);
}
