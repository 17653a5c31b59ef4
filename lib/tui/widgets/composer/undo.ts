import type { Keystroke } from '../../input/decoder.js';
import type { Draft } from '../../state/draft.js';
import type { ScreenEvent } from '../../state/events.js';
import { withComposer, type State } from '../../state/state.js';
import { closeList } from './suggestions.js';

const MAX_STEPS = 200;

/** Changes of one `kind` that follow each other are undone together. */
function recordChange(state: State, before: Draft, kind?: string): State {
  const { undo, run } = state.composer;
  const joins = run !== undefined && run.kind === kind && run.draft === before;
  return withComposer(state, {
    undo: joins ? undo : [...undo.slice(1 - MAX_STEPS), before],
    redo: [],
    run: kind ? { kind, draft: state.draft } : undefined,
  });
}

export function travel(state: State, from: 'undo' | 'redo'): State {
  const to = from === 'undo' ? 'redo' : 'undo';
  const { draft, composer } = state;
  const target = composer[from].at(-1);
  if (!target) return { ...state, hint: `Nothing to ${from}` };
  return withComposer(
    { ...state, draft: { ...draft, text: target.text, caret: target.caret } },
    { [from]: composer[from].slice(0, -1), [to]: [...composer[to], draft], run: undefined },
  );
}

function kindOfChange(stroke: Keystroke | undefined, before: State, after: State): string | undefined {
  if (stroke?.type === 'text') return /\s/.test(stroke.text) ? undefined : 'word';
  if (stroke?.type === 'paste')
    return after.composer.pasting?.onto === before.composer.pasting?.onto ? 'paste' : undefined;
  return before.draft.text.length - after.draft.text.length === 1 ? 'erase' : undefined;
}

/** Whatever changed the draft, the change can be undone, and a list that was made for the old text goes. */
export function followDraft(before: State, after: State, event: ScreenEvent): State {
  if (after.draft.text === before.draft.text) return after;
  const listed = after.composer.list === before.composer.list ? closeList(after) : after;
  if (after.composer.undo !== before.composer.undo) return listed;
  const stroke = event.type === 'keystroke' ? event.stroke : undefined;
  const kind = kindOfChange(stroke, before, after);
  const recorded = recordChange(listed, before.draft, kind);
  // A space starts the step that its word joins, and the first part of a paste that of the rest.
  const opens = stroke?.type === 'text' ? 'word' : stroke?.type === 'paste' ? 'paste' : undefined;
  return opens && !kind ? withComposer(recorded, { run: { kind: opens, draft: after.draft } }) : recorded;
}
