import { withComposer } from '../../state/composer.js';
import type { Draft } from '../../state/draft.js';
import type { State } from '../../state/state.js';

const MAX_STEPS = 200;

/** Changes of one `kind` that follow each other are undone together. */
export function recordChange(state: State, before: Draft, kind?: string): State {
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
