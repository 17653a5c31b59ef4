// Calls the user back to a terminal that they have left.
import { basename } from 'node:path';
import { oneLine } from '../../base/sanitize.js';
import type { Input } from '../input/decoder.js';
import { FOCUS_IN, FOCUS_OUT } from '../input/key-names.js';
import { newlyWanting, openPrompts, type State } from '../state/state.js';

const LONG_TURN_MS = 10_000;
const BELL = '\x07';

/** Empty where the terminal is not known to show one: others give these codes other meanings. */
function notification(text: string, env: NodeJS.ProcessEnv): string {
  const { TERM, TERM_PROGRAM, LC_TERMINAL, KITTY_WINDOW_ID, GHOSTTY_RESOURCES_DIR, WEZTERM_PANE, TMUX } = env;
  const name = [TERM, TERM_PROGRAM, LC_TERMINAL].join();
  // A semicolon would start another field.
  const inert = oneLine(text).replaceAll(';', ',');
  const knowsNine =
    /iterm|kitty|ghostty|wezterm/i.test(name) || [KITTY_WINDOW_ID, GHOSTTY_RESOURCES_DIR, WEZTERM_PANE].some(Boolean);
  if (!knowsNine && !/foot|rxvt|warp/i.test(name)) return '';
  const sequence = knowsNine ? `\x1b]9;hermes-tui: ${inert}${BELL}` : `\x1b]777;notify;hermes-tui;${inert}${BELL}`;
  return TMUX ? `\x1bPtmux;\x1b${sequence}\x1b\\` : sequence;
}

export class Alerts {
  /** A terminal that does not report focus counts as watched. */
  private isAway = false;
  private announcedId: string | undefined;
  private wasRunning = false;
  private rows: State['agents']['rows'];

  constructor(
    private readonly write: (output: string) => void,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Notes the reports of focus, and hands back the rest. They are no keys, and must not reach a dialog or a command. */
  takeFocusReports(strokes: readonly Input[]): Input[] {
    return strokes.filter((stroke) => {
      const name = stroke.type === 'key' ? stroke.name : '';
      this.isAway = name === FOCUS_OUT;
      return name !== FOCUS_IN && name !== FOCUS_OUT;
    });
  }

  observe(state: State): void {
    const { settings, running, lastTurnMs, queued, session } = state;
    const [prompt] = openPrompts(state);
    // A notification may show on a locked screen, so it never has the command or the reply.
    const alert = (what: string, setting: boolean | undefined, isWorthIt: boolean, cwd = session?.info.cwd) => {
      if (!(setting ?? (this.isAway && isWorthIt))) return;
      this.write(BELL + (this.isAway ? notification(`${what} in ${basename(cwd ?? '')}`, this.env) : ''));
    };
    const [wanting] = newlyWanting(this.rows, state);
    this.rows = state.agents.rows;
    if (prompt && prompt.prompt_id !== this.announcedId) {
      alert(
        prompt.kind === 'approval' ? 'An approval waits' : 'A question waits',
        settings['display.bell_on_prompt'],
        true,
      );
    } else if (wanting) {
      alert('A session needs you', settings['display.bell_on_prompt'], true, wanting.project);
    } else if (this.wasRunning && !running && queued.length === 0) {
      alert('The turn has ended', settings['display.bell_on_complete'], (lastTurnMs ?? 0) >= LONG_TURN_MS);
    }
    this.announcedId = prompt?.prompt_id;
    this.wasRunning = running;
  }
}
