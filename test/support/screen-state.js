// Runs the screen's widgets, reducer and views without a terminal, on a clock that the test moves.
import { loadAgents } from '#lib/tui/agents/index.js';
import { isInput } from '#lib/tui/input/decoder.js';
import { Screen } from '#lib/tui/screen.js';
import { nextTickAt, reduce } from '#lib/tui/reduce.js';
import { attended, focusOf, initialState } from '#lib/tui/state/state.js';
import { loadCommandTable } from '#lib/tui/state/command-table.js';
import { frameOf } from '#lib/tui/frame.js';
import { loadDiffView } from '#lib/tui/views/diff/index.js';
import { loadDialogs } from '#lib/tui/widgets/popup/index.js';
import { loadToolLog } from '#lib/tui/widgets/tool-log/index.js';

await Promise.all([loadCommandTable(), loadDiffView(), loadDialogs(), loadAgents(), loadToolLog()]);

export function snapshot({ info, ...rest } = {}) {
  const session = { title: '', model: 'a-model', cwd: '/home/me/project', mode: 'manual', bypass: null, demo: false };
  const usage = { context_tokens: 0, context_window: 1000, turn_started_at: null, processes: [] };
  const lists = { pending: [], messages: [], prompts: [], unsent: [] };
  return {
    type: 'snapshot',
    snapshot: { session_id: 's1', running: false, info: { ...session, ...usage, ...info }, ...lists, ...rest },
  };
}

export function approval(prompt_id, more = {}) {
  const origin = { asker: 'Hermes', tool: 'terminal', cwd: '/home/me/project', description: 'It runs a command.' };
  const command = `touch ${prompt_id}`;
  return {
    kind: 'approval',
    prompt_id,
    action: 'command',
    command,
    spans: [],
    rules: [],
    choices: ['once', 'deny'],
    destructive: false,
    timeout_s: 300,
    ...origin,
    ...more,
  };
}

/** A blessed screen whose output goes nowhere. */
export const unseenScreen = () => new Screen(() => {}, { colors: 16, unicode: true });

const blessed = unseenScreen();

export class SimulatedScreen {
  now = 0;
  effects = [];

  constructor({ columns = 80, rows = 24, ...session } = {}) {
    this.state = initialState({ columns, rows }, '/home/me', 'input');
    this.send(snapshot(session));
  }

  get frame() {
    return frameOf(this.state, this.#clock);
  }

  get draft() {
    return this.state.draft.text;
  }

  /** Each answer given, as "PROMPT CHOICE". */
  get answers() {
    return this.effectsOf('answer_approval').map(({ promptId, choice }) => `${promptId} ${choice}`);
  }

  effectsOf(type) {
    return this.effects.filter((effect) => effect.type === type);
  }

  /** A pane's rows as text. */
  rows(pane) {
    return this.frame.panes[pane].rows.map((row) => row.map(([text]) => text).join(''));
  }

  /** Handles the event and, as the queue does, reports a dialog that is painted for the first time. */
  send(event) {
    if (isInput(event)) {
      blessed.focus(focusOf(this.state));
      if (event.type === 'mouse') blessed.paint(this.frame, this.state.size, 'default');
      for (const queued of blessed.deliver(event)) this.send(queued);
      return this;
    }
    const { state, effects } = reduce(this.state, event, this.#clock);
    this.state = state;
    this.effects.push(...effects);
    const { dialog } = attended(state);
    if (dialog && dialog.touchedAt === undefined && this.frame.panes.popup) {
      this.send({ type: 'dialog_painted', promptId: dialog.prompt.prompt_id });
    }
    return this;
  }

  emit(type, payload) {
    return this.send({ type: 'event', event: { type, payload, session_id: 's1' } });
  }

  press(...names) {
    for (const name of names) this.send({ type: 'key', name });
    return this;
  }

  type(text, gapMs = 0) {
    for (const character of text) this.send({ type: 'text', text: character }).wait(gapMs);
    return this;
  }

  paste(text) {
    return this.send({ type: 'paste', text });
  }

  /** Moves the clock, with every tick that the reducer asks for on the way. */
  wait(ms) {
    const end = this.now + ms;
    for (let due; (due = nextTickAt(this.state, this.now)) <= end; this.send({ type: 'tick' })) {
      this.now = Math.max(this.now, due);
    }
    this.now = end;
    return this;
  }

  get #clock() {
    return { now: this.now, epochMs: this.now };
  }
}

/** Seeded, so that a failure can be repeated. Gives whole numbers below its argument. */
export function randomSource(seed) {
  let state = seed;
  return (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
}
