// The whole screen while a command has the keyboard, so that nobody can take it for the composer.
import { tail } from '../../../base/clip.js';
import { oneLine, sanitize } from '../../../base/sanitize.js';
import { widthOf } from '../../paint/graphemes.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { cachedByWidth, joinFitting, type Row } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import { findCommand, runningCommands, type Command } from '../../state/running-commands.js';
import type { State } from '../../state/state.js';
import type { SteppedIn } from '../../state/widgets.js';
import { keyHint } from '../../views/text.js';

/** More than a large terminal shows. */
const MAX_CHARACTERS = 20_000;

const outputRows = cachedByWidth(({ output = '' }: Command, width) =>
  wrap(sanitize(tail(output, MAX_CHARACTERS)), width),
);

function hints(state: State, { hasEnded }: SteppedIn): Row[] {
  if (state.hint) return [[[state.hint, 'attention']]];
  const waiting = state.dialog?.prompt.kind === 'approval' ? 'an approval' : 'a question';
  return [
    keyHint('step-out', 'back', 'attention', 'plain'),
    ...(state.dialog ? [[[`${waiting} waits`, 'attention']] as const] : []),
    ...(runningCommands(state).length > 1 ? [keyHint('next-command', 'next command')] : []),
    [[hasEnded ? 'what you type now is dropped' : 'every other key goes to the command', 'muted']],
  ];
}

export function commandPane(state: State, steppedIn: SteppedIn, rect: Rect): Pane {
  const command = findCommand(state, steppedIn.id);
  const height = Math.max(0, rect.height - CHROME.height);
  // One cell is kept for the caret at the end of a full row.
  const all = command ? outputRows(command, Math.max(1, rect.width - CHROME.width - 1)) : [];
  const shown = all.slice(Math.max(0, all.length - height));
  const name = oneLine(command ? ('command' in command ? command.command : command.summary) : '');
  const { hasEnded } = steppedIn;
  return {
    rect,
    border: {
      style: hasEnded ? 'muted' : 'warning',
      topLeft: [hasEnded ? [' Ended ', 'infoBadge'] : [' Typing into ', 'attentionBadge'], [` ${name}`, 'strong']],
      bottomLeft: joinFitting(hints(state, steppedIn), rect.width - CHROME.width - 2),
    },
    rows: shown.map((text): Row => [[text, 'plain']]),
    caret: hasEnded || shown.length === 0 ? undefined : { row: shown.length - 1, column: widthOf(shown.at(-1) ?? '') },
  };
}
