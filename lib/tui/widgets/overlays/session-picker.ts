import type { Result } from '../../../protocol/methods.js';
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { editLine, EMPTY_DRAFT, insert } from '../../state/draft.js';
import type { Finding, Lookup } from '../../state/events.js';
import { openOverlay, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Option, Picker } from '../../state/widgets.js';
import { withTilde } from '../../../base/paths.js';
import { formatAge } from '../../views/time.js';
import { pickerOf, selectedOption, withOptions } from './picker.js';

const MIN_SEARCHED = 2;
const MAX_SEARCHED = 1000;

export function openSessionPicker(state: State): Step {
  const picker: Picker = { ...pickerOf('Sessions', []), source: 'sessions', isLoading: true };
  return step(openOverlay(state, picker), { type: 'look_up', lookup: { what: 'sessions' } });
}

export function withSessions(
  state: State,
  picker: Picker,
  sessions: Result<'session.list'>['sessions'],
  epochMs: number,
): Picker {
  const options = sessions.map(({ session_id: id, title, cwd, source, active_at }): Option => ({
    label: title || id,
    detail: [source === 'hermes' && 'Hermes Agent', withTilde(cwd, state.home)].filter(Boolean).join(' · '),
    note: formatAge(epochMs - active_at),
    current: id === state.session?.id,
    session: { id, title },
    choice: { type: 'run', line: `/resume ${id}` },
  }));
  return withOptions({ ...picker, isLoading: false, searched: undefined }, options);
}

export function withSaid(
  state: State,
  picker: Picker,
  { query, matches, truncated }: Extract<Finding, { what: 'said' }>,
): State {
  const excerpts = new Map(matches.map(({ session_id, excerpt }) => [session_id, excerpt]));
  const options = picker.options.map((option) => {
    const excerpt = excerpts.get(option.session?.id ?? '');
    return excerpt === undefined ? option : { ...option, said: { query, excerpt } };
  });
  const hint = truncated ? 'Older sessions were not searched' : state.hint;
  return withOverlay({ ...state, hint }, withOptions({ ...picker, isLoading: false }, options));
}

/** What the picker lacks: the sessions in which its query was said, and the chosen one's preview. */
export function askForMore(state: State): Step {
  const { overlay } = state;
  if (overlay?.kind !== 'picker' || overlay.source !== 'sessions') return step(state);
  const query = overlay.query.text.trim().slice(0, MAX_SEARCHED);
  if (query.length < MIN_SEARCHED || query === overlay.searched) return askForPreview(state);
  const next = askForPreview(withOverlay(state, { ...overlay, searched: query, isLoading: true }));
  return step(next.state, ...next.effects, { type: 'look_up', lookup: { what: 'said', query } });
}

/** Ours are shown at once, and Hermes Agent's join them when its store has been read. */
export function andForHermes(next: Step, finding: Extract<Finding, { what: 'sessions' | 'said' }>): Step {
  const { overlay } = next.state;
  if (!finding.has_hermes || overlay?.kind !== 'picker') return next;
  const asked = finding.what === 'said' ? { what: finding.what, query: finding.query } : { what: finding.what };
  const lookup = { ...asked, withHermes: true };
  return step(withOverlay(next.state, { ...overlay, isLoading: true }), ...next.effects, { type: 'look_up', lookup });
}

/** One at a time, so that a held arrow key does not queue a read of every session that it passes. */
function askForPreview(state: State): Step {
  const { overlay } = state;
  if (overlay?.kind !== 'picker' || overlay.awaitsPreview) return step(state);
  const id = selectedOption(overlay)?.session?.id;
  if (id === undefined || id === overlay.preview?.id) return step(state);
  return step(withOverlay(state, { ...overlay, awaitsPreview: true }), {
    type: 'look_up',
    lookup: { what: 'preview', id },
  });
}

/** Undefined leaves the key to the picker. */
export function onSessionKey(state: State, picker: Picker, stroke: Keystroke): Step | undefined {
  const { stage } = picker;
  const name = nameOf(stroke);
  const action = actionFor('sessions', name);
  const staged = (next?: Picker['stage']) => withOverlay(state, { ...picker, stage: next });
  const finish = (lookup: Lookup) => step(staged(), { type: 'look_up', lookup });

  if (stage?.kind === 'delete')
    return action === 'really-delete' ? finish({ what: 'delete', id: stage.id }) : step(staged());
  if (stage) {
    const title = stage.draft.text.trim();
    if (stroke.type === 'key' && actionFor('overlay', name) === 'close') return step(staged());
    if (actionFor('picker', name) === 'choose' && title) return finish({ what: 'rename', id: stage.id, title });
    return step(staged({ ...stage, draft: editLine(stage.draft, stroke) ?? stage.draft }));
  }
  const { session, current, label = '' } = selectedOption(picker) ?? {};
  if (!session) return undefined;
  if (action === 'rename')
    return step(staged({ kind: 'rename', id: session.id, draft: insert(EMPTY_DRAFT, session.title) }));
  if (action !== 'delete') return undefined;
  return step(
    current ? { ...state, hint: 'You are in this session' } : staged({ kind: 'delete', id: session.id, label }),
  );
}
