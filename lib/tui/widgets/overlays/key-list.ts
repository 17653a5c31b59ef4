import type { KeyContext } from '../../input/keymap.js';
import { keyLines } from '../../views/documents.js';
import { openPager } from './pager-keys.js';
import type { State } from '../../state/state.js';

const TITLE = 'Keys';
const DIALOG_CONTEXTS = { approval: 'approval', confirm: 'approval', secret: 'secret', clarify: 'question' } as const;

function contextsOf({ overlay, dialog }: State): KeyContext[] {
  if (overlay?.kind === 'picker' && overlay.source === 'sessions') return ['sessions', 'picker', 'overlay'];
  if (overlay) return [overlay.kind, 'overlay'];
  return dialog ? [DIALOG_CONTEXTS[dialog.prompt.kind], 'anywhere'] : ['anywhere', 'composer', 'completion'];
}

export function listKeys(state: State): State {
  if (state.overlay?.kind === 'pager' && state.overlay.title === TITLE) return state;
  return openPager(state, TITLE, keyLines(contextsOf(state), state.size.columns));
}
