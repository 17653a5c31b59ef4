// The slash commands that the screen runs itself. A string says why one is refused.
import type { CommandName } from '../../protocol/commands.js';
import type { Attachment } from '../../protocol/shapes.js';
import { keyFor } from '../input/keymap.js';
import { findTheme, PALETTES, THEME_NAMES } from '../paint/palette.js';
import { prepend, withText } from '../state/draft.js';
import type { LocalCommand } from '../state/events.js';
import { openOverlay, openPager } from '../state/overlay.js';
import { themeOf } from '../state/preferences.js';
import { STILL_OPENING } from '../state/session.js';
import { isBusy, step, type State, type Step } from '../state/state.js';
import { addNote } from '../state/transcript.js';
import type { Option } from '../state/widgets.js';
import { historyLines } from '../views/documents.js';
import { openEditor } from '../widgets/composer/events.js';
import { openPalette } from '../widgets/overlays/palette.js';
import { pickerOf } from '../widgets/overlays/picker.js';
import { openSessionPicker } from '../widgets/overlays/session-picker.js';
import { copy } from './copy.js';

// Hermes asks before a new session unless given one of these. Nothing is lost here, so nothing is asked.
const SKIP_CONFIRMATION = /^(?:(?:now|--yes|-y)(?:\s+|$))+|(?:\s+(?:--yes|-y))+$/g;

export function refuseCommand(state: State, line: string, message: string): State {
  return { ...state, draft: prepend(state.draft, [line]), transcript: addNote(state.transcript, 'error', message) };
}

function refusable(run: (state: State, arg: string, line: string) => Step | string) {
  return (state: State, arg: string, line: string): Step => {
    const result = run(state, arg, line);
    return typeof result === 'string' ? step(refuseCommand(state, line, result)) : result;
  };
}

function whenIdle(name: LocalCommand) {
  return refusable((state, arg, line) =>
    state.running
      ? `/${name} cannot run during a turn; wait for it to end, or stop it.`
      : step(state, { type: 'run_local', line, name, arg }),
  );
}

function palette(state: State, arg: string): Step | string {
  return arg ? '/palette takes no arguments.' : openPalette(state);
}

function history(state: State, arg: string): Step | string {
  if (arg) return '/history takes no arguments.';
  if (!state.session) return STILL_OPENING;
  const { entries } = state.transcript;
  return step(
    entries.length > 0
      ? openPager(state, 'History', historyLines(entries))
      : { ...state, hint: 'Nothing has been said yet' },
  );
}

function resume(state: State, arg: string, line: string): Step | string {
  if (!arg) return openSessionPicker(state);
  if (arg === state.session?.id) return step(state);
  if (isBusy(state) && !state.session?.info.kept) {
    return `Leaving would stop this turn. Wait for it, or press ${keyFor('interrupt')} first.`;
  }
  return step(state, { type: 'resume', line, idOrTitle: arg });
}

function sessions(state: State, arg: string, line: string): Step | string {
  return arg === 'new' ? step(state, { type: 'new_session', line }) : resume(state, arg, line);
}

function skin(state: State, arg: string): Step | string {
  if (!arg) {
    const options = THEME_NAMES.map((name): Option => ({
      label: name,
      detail: PALETTES[name].summary,
      current: name === themeOf(state),
      choice: { type: 'run', line: `/skin ${name}` },
    }));
    return step(openOverlay(state, pickerOf('Theme', options)));
  }
  const name = findTheme(arg);
  if (!name) return `There is no such theme. Choose from ${THEME_NAMES.join(', ')}.`;
  return step({ ...state, chosenTheme: name, hint: `Theme: ${name}` }, { type: 'save_theme', name });
}

function redraw(state: State, arg: string): Step | string {
  return arg ? '/redraw takes no arguments.' : step(state, { type: 'repaint' });
}

/** The engine checks the file meanwhile, and `detach` takes it off if it will not do. */
function attachImage(state: State, arg: string, line: string): Step {
  if (arg === '') return step({ ...state, hint: 'Give a path, as in /image shot.png, or /image clear' });
  if (arg === 'clear') return step({ ...state, attachments: [] });
  // A terminal quotes or escapes the path of a file that is dropped on it.
  const path = /^(['"])(.+)\1$/s.exec(arg)?.[2] ?? arg.replace(/\\(.)/g, '$1');
  const attachment = { path, mime: 'image/*' };
  return step(
    { ...state, attachments: [...state.attachments, attachment] },
    { type: 'check_attachment', line, attachment },
  );
}

export function detach(state: State, attachment: Attachment): State {
  return { ...state, attachments: state.attachments.filter((other) => other !== attachment) };
}

export const CLIENT_COMMANDS: Record<CommandName<'client'>, (state: State, arg: string, line: string) => Step> = {
  new: (state, arg, line) => {
    return step(state, { type: 'new_session', line, title: arg.replace(SKIP_CONFIRMATION, '') || undefined });
  },
  detach: (state, _, line) => step(state, { type: 'detach', line }),
  image: attachImage,
  redraw: refusable(redraw),
  skin: refusable(skin),
  prompt: (state, arg) => openEditor({ ...state, draft: withText(state.draft, arg) }, true),
  export: whenIdle('export'),
  import: whenIdle('import'),
  snapshot: whenIdle('snapshot'),
  worktree: (state, arg, line) => step(state, { type: 'worktree', line, arg }),
  save: (state, arg, line) => step(state, { type: 'save', line, arg }),
  copy: refusable(copy),
  history: refusable(history),
  palette: refusable(palette),
  resume: refusable(resume),
  sessions: refusable(sessions),
  stop: (state, arg, line) => {
    return arg ? step(refuseCommand(state, line, '/stop takes no arguments.')) : step(state, { type: 'stop', line });
  },
  quit: (state, arg, line) => {
    return arg ? step(refuseCommand(state, line, '/quit takes no arguments.')) : step(state, { type: 'quit' });
  },
};
