import type { ToolItem } from '../../protocol/shapes.js';
import { oneLine, sanitize } from '../../base/sanitize.js';
import { keyFor } from '../input/keymap.js';
import { newlyWanting, othersWanting, type State } from '../state/state.js';
import type { Entry, TextEntry } from '../state/transcript.js';
import { titleOf } from '../views/work.js';

const LABELS: Partial<Record<TextEntry['role'], string>> = {
  user: 'You: ',
  assistant: 'Hermes: ',
  warning: 'Warning: ',
  error: 'Error: ',
};
const FAILURE_LINES = 5;

function callState({ state, awaiting_input, exit_code }: ToolItem): string {
  if (state === 'running' && awaiting_input) return `waits for input; ${keyFor('step-in')} types into it`;
  return state === 'failed' && exit_code !== undefined ? `failed with exit code ${exit_code}` : state;
}

/** Tells what is new in the transcript, in whole lines, each of them once. */
export class Narrator {
  /** For each entry, the state of the call or the length of the text that was told. */
  private readonly told = new Map<unknown, string | number>();
  /** Entries before this one cannot change. */
  private settled = 0;
  private lastSettled: Entry | undefined;
  private sessionId: string | undefined;
  private entered: string[] = [];
  private wasRunning = false;
  private rows: State['agents']['rows'];

  /** What the user typed is on the terminal already. */
  noteEntered(line: string): void {
    this.entered = [...this.entered.slice(-20), line.trim()];
  }

  news(state: State): string[] {
    const {
      session,
      running,
      transcript: { entries },
    } = state;
    const lines: string[] = [];
    if (session && session.id !== this.sessionId) {
      const { model, cwd, place, mode, bypass, demo } = session.info;
      const where = `${place ?? cwd}${state.remoteHost ? ` on ${state.remoteHost}` : ''}`;
      const asking = bypass ? `${mode} mode, asking switched off by ${bypass}` : `${mode} mode`;
      lines.push(
        oneLine(
          `hermes-tui: ${demo ? 'scripted demo' : model}, ${asking}, in ${where}. /help lists commands and keys.`,
        ),
      );
      this.sessionId = session.id;
      this.told.clear();
    }
    if (entries[this.settled - 1] !== this.lastSettled) this.settled = 0;
    const news = entries.slice(this.settled).flatMap((entry) => {
      return entry.role === 'tool' ? this.tellCall(entry) : this.tellText(entry, running && entry === entries.at(-1));
    });
    const isCalling = state.transcript.live.length > 0 || state.prompts.length > 0;
    if (!running && !isCalling) this.settled = entries.length;
    this.lastSettled = entries[this.settled - 1];
    const ending = this.wasRunning && !running ? ['Ready.'] : [];
    this.wasRunning = running;
    return [...lines, ...news, ...ending, ...this.tellOthers(state)];
  }

  private tellOthers(state: State): string[] {
    const { rows, numbers } = state.agents;
    const wanting = this.rows ? newlyWanting(this.rows, state) : othersWanting(state);
    this.rows = rows;
    return wanting.map(
      (row) => `Another session needs you: ${titleOf(row)}. /agents open ${numbers.of[row.id]} goes to it.`,
    );
  }

  private tellCall(call: ToolItem): string[] {
    const state = callState(call);
    // The request itself says that a call is asking.
    if (state === 'queued' || state === 'awaiting_approval' || this.told.get(call.id) === state) return [];
    this.told.set(call.id, state);
    const text = sanitize(call.output ?? '').trimEnd();
    const output = text ? text.split('\n').map((line) => `  ${line}`) : [];
    const isQuiet = call.state === 'running' ? !call.awaiting_input : call.state === 'succeeded' && !call.by_user;
    const shown = isQuiet ? [] : call.by_user ? output : output.slice(-FAILURE_LINES);
    return [`Tool ${oneLine(call.name)}, ${state}: ${oneLine(call.summary)}`, ...shown];
  }

  private tellText({ role, id, text, identity }: TextEntry, mayGrow: boolean): string[] {
    const key = id === undefined ? identity : `${role} ${id}`;
    const from = Number(this.told.get(key) ?? 0);
    const to = mayGrow && role === 'assistant' ? text.lastIndexOf('\n') + 1 : text.length;
    if (to <= from) return [];
    this.told.set(key, to);
    if (role === 'reasoning') return from === 0 ? ['Thinking.'] : [];
    if (role === 'user' && this.entered.includes(text.trim())) return [];
    const lines = text.slice(from, to).replace(/\n$/, '').split('\n');
    // Indented, so that a reply cannot pass for a request or a tool's line.
    return lines.map((line, index) => (from === 0 && index === 0 ? (LABELS[role] ?? '') + line : line && `  ${line}`));
  }
}
