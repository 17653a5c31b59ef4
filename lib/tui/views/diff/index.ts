// The one diff view. No diff can come before a session is open, so it loads while the engine starts.
import type * as View from './view.js';

export type { DiffView } from './view.js';

let view: typeof View;
const opened = new WeakMap<object, View.DiffView>();

export async function loadDiffView(): Promise<void> {
  view = await import('./view.js');
}

/** The view is kept for as long as `owner`, such as the call that has the diff, lives. */
export function openDiff(owner: object, text: string): View.DiffView {
  let diff = opened.get(owner);
  if (diff?.parsed.text !== text) opened.set(owner, (diff = new view.DiffView(text)));
  return diff;
}
