import { KEY_CONTEXT_TITLES, KEYS, type KeyContext } from '../../input/keymap.js';
import type { List } from '../../paint/list.js';
import type { Row } from '../../paint/row.js';
import { openPager } from '../../state/overlay.js';
import type { State } from '../../state/state.js';
import type { Line } from '../../state/widgets.js';
import { lineOf, sections } from '../../views/documents.js';

const TITLE = 'Keys';
const DIALOG_CONTEXTS = { approval: 'approval', confirm: 'approval', secret: 'secret', clarify: 'question' } as const;

function contextsOf({ overlay, dialog, agents }: State): KeyContext[] {
  const asked = agents.guest?.dialog?.prompt;
  if (overlay?.kind === 'agents') return asked ? ['agents', DIALOG_CONTEXTS[asked.kind]] : ['agents'];
  if (overlay?.kind === 'pager' && overlay.board) return ['board', 'pager', 'overlay'];
  if (overlay?.kind === 'picker' && overlay.source === 'sessions') return ['sessions', 'picker', 'overlay'];
  if (overlay) return [overlay.kind, 'overlay'];
  return dialog ? [DIALOG_CONTEXTS[dialog.prompt.kind], 'anywhere'] : ['anywhere', 'composer', 'completion'];
}

function keyLines(contexts: readonly KeyContext[], columns: number): List<Line> {
  return sections(
    contexts.map((context) => {
      const rows = KEYS.filter((row) => row.context === context);
      const lines = rows.map(({ keys, description }) => {
        const [first = '', ...others] = keys;
        const also: Row = others.length > 0 ? [[` (also ${others.join(', ')})`, 'muted']] : [];
        return lineOf(
          [[description, 'plain'], ...also],
          [[`${columns < 60 ? '' : '  '}${first.padEnd(columns < 60 ? 10 : 11)} `, 'accent']],
        );
      });
      return [KEY_CONTEXT_TITLES[context], lines];
    }),
  );
}

export function listKeys(state: State): State {
  if (state.overlay?.kind === 'pager' && state.overlay.title === TITLE) return state;
  return openPager(state, TITLE, keyLines(contextsOf(state), state.size.columns));
}
