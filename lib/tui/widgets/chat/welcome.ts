import type { Mode } from '../../../protocol/shapes.js';
import { keyFor } from '../../input/keymap.js';
import type { Area } from '../../paint/pane.js';
import { rowWidth, type Row } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import type { State } from '../../state/state.js';

const MAX_WIDTH = 44;

const tipsInForce = () =>
  [
    ['/help', 'commands and keys'],
    [keyFor('interrupt'), 'stop at any time'],
    [keyFor('quit'), 'quit; the session is saved'],
  ] as const;

const ASKING: Record<Mode, string> = {
  manual: 'Edits and commands wait for your yes.',
  smart: 'Edits here run without asking.',
  plan: 'It reads and plans, and changes nothing.',
};

function introduction({ session, chosenMode }: State): string {
  if (session?.info.demo) {
    return `This is a scripted demo. The model is a script; the tools and approvals are real, in a temporary project.\n\nPress ${keyFor('submit')} to start.`;
  }
  const mode = chosenMode?.mode ?? session?.info.mode ?? 'manual';
  const asking = session?.info.bypass && mode !== 'plan' ? 'Edits and commands run without asking.' : ASKING[mode];
  return `Ask a question, or describe a change.\n${asking}`;
}

/** The empty chat. */
export function welcomeRows(state: State, { width, height }: Area['viewport']): Row[] {
  const name: Row = [['hermes-tui', 'heading']];
  const words = wrap(introduction(state), Math.min(width, MAX_WIDTH)).map((text): Row => [[text.trimEnd(), 'plain']]);
  const tips = tipsInForce().map(([key, meaning]): Row => [
    [`${key} `.padEnd(8), 'accent'],
    [meaning, 'muted'],
  ]);
  const versions = [[name, [], ...words, [], ...tips], [name, ...words], [name]];
  const rows = versions.find(({ length }) => length <= height) ?? [];
  const margin = ' '.repeat(Math.max(0, (width - Math.max(0, ...rows.map(rowWidth))) >> 1));
  const above = Array.from({ length: (height - rows.length) >> 1 }, (): Row => []);
  return [...above, ...rows.map((row): Row => [[margin, 'plain'], ...row])];
}
