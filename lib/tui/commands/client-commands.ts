// The slash commands that the screen runs itself. A string says why one is refused.
import type { Args, CommandName } from '../../protocol/commands.js';
import type { Attachment } from '../../protocol/shapes.js';
import { agents } from '../agents/index.js';
import { PALETTES, THEME_NAMES } from '../paint/palette.js';
import { prepend, withText } from '../state/draft.js';
import type { LocalCommand } from '../state/events.js';
import { openOverlay, openPager } from '../state/overlay.js';
import { themeOf } from '../state/preferences.js';
import { STILL_OPENING } from '../state/session.js';
import { step, type State, type Step } from '../state/state.js';
import { addNote } from '../state/transcript.js';
import type { Option } from '../state/widgets.js';
import { historyLines } from '../views/documents.js';
import { openEditor } from '../widgets/composer/events.js';
import { openPalette } from '../widgets/overlays/palette.js';
import { pickerOf } from '../widgets/overlays/picker.js';
import { openSessionPicker } from '../widgets/overlays/session-picker.js';
import { copy } from './copy.js';

interface Typed {
  line: string;
  arg: string;
}

type Handler<Name extends CommandName> = (state: State, args: Args<Name>, typed: Typed) => Step | string;

export function refuseCommand(state: State, line: string, message: string): State {
  return { ...state, draft: prepend(state.draft, [line]), transcript: addNote(state.transcript, 'error', message) };
}

function whenIdle(name: LocalCommand): Handler<LocalCommand> {
  return (state, _, typed) =>
    state.running
      ? `/${name} cannot run during a turn; wait for it to end, or stop it.`
      : step(state, { type: 'run_local', name, ...typed });
}

function history(state: State): Step | string {
  if (!state.session) return STILL_OPENING;
  const { entries } = state.transcript;
  return step(
    entries.length > 0
      ? openPager(state, 'History', historyLines(entries))
      : { ...state, hint: 'Nothing has been said yet' },
  );
}

function resume(state: State, { session }: Args<'resume'>, { line }: Typed): Step | string {
  if (!session) return openSessionPicker(state);
  if (session === state.session?.id) return step(state);
  return step(state, { type: 'resume', line, idOrTitle: session });
}

/** After `attach --ssh`, and for one who only watches, there is only the engine's own report. */
export function listSessions(state: State): Step {
  if (state.readOnly || (state.remoteHost && !state.agents.hosts))
    return step(state, { type: 'run_command', line: '/agents status' });
  return agents?.openList(state) ?? step({ ...state, hint: STILL_OPENING });
}

function skin(state: State, { theme: name }: Args<'skin'>): Step {
  if (!name) {
    const options = THEME_NAMES.map((name): Option => ({
      label: name,
      detail: PALETTES[name].summary,
      current: name === themeOf(state),
      choice: { type: 'run', line: `/skin ${name}` },
    }));
    return step(openOverlay(state, pickerOf('Theme', options)));
  }
  return step({ ...state, chosenTheme: name, hint: `Theme: ${name}` }, { type: 'save_theme', name });
}

/** The engine checks the file meanwhile, and `detach` takes it off if it will not do. */
function attachImage(state: State, args: Args<'image'>, { line }: Typed): Step {
  if (args.verb === 'clear') return step({ ...state, attachments: [] });
  const { path } = args;
  if (!path) return step({ ...state, hint: 'Give a path, as in /image shot.png, or /image clear' });
  const attachment = { path, mime: 'image/*' };
  return step(
    { ...state, attachments: [...state.attachments, attachment] },
    { type: 'check_attachment', line, attachment },
  );
}

export function detach(state: State, attachment: Attachment): State {
  return { ...state, attachments: state.attachments.filter((other) => other !== attachment) };
}

/** Of /voice only `tts` comes here, and of /agents only its verbs. */
export const CLIENT_COMMANDS: { [Name in CommandName<'client'> | 'voice' | 'agents']: Handler<Name> } = {
  new: (state, { title }, { line }) => step(state, { type: 'new_session', line, title }),
  agents: (state, args) => (args.verb === '' ? listSessions(state) : (agents?.runVerb(state, args) ?? STILL_OPENING)),
  detach: (state, _, { line }) => step(state, { type: 'detach', line }),
  image: attachImage,
  redraw: (state) => step(state, { type: 'repaint' }),
  skin,
  prompt: (state, { text = '' }) => openEditor({ ...state, draft: withText(state.draft, text) }, true),
  export: whenIdle('export'),
  import: whenIdle('import'),
  snapshot: whenIdle('snapshot'),
  voice: (state, _, typed) => step(state, { type: 'run_local', name: 'voice', ...typed }),
  worktree: (state, _, typed) => step(state, { type: 'worktree', ...typed }),
  save: (state, args, { line }) => step(state, { type: 'save', line, args }),
  copy,
  history,
  palette: openPalette,
  resume,
  sessions: (state, args, typed) =>
    args.verb === 'new' ? step(state, { type: 'new_session', line: typed.line }) : resume(state, args, typed),
  stop: (state, _, { line }) => step(state, { type: 'stop', line }),
  quit: (state) => step(state, { type: 'quit' }),
};
