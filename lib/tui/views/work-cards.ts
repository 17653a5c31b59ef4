// The goal, the loop and the heartbeat: a card each in the tool log, and a mark each in the status bar.
import { oneLine } from '../../base/sanitize.js';
import { localTime } from '../../base/time.js';
import type { SessionInfo, StandingCard } from '../../protocol/shapes.js';
import { clipRow, spread, type Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { paragraph } from './text.js';

const MAX_DETAIL_ROWS = 2;

const TITLES: Record<StandingCard['kind'], string> = { goal: 'Goal', loop: 'Loop', heartbeat: 'Heartbeat' };
const LOOKS: Record<StandingCard['state'], [mark: string, style: Style]> = {
  active: ['●', 'accent'],
  waiting: ['○', 'muted'],
  paused: ['‖', 'warning'],
};

/** A time of day, not a countdown, so that an idle screen needs no repaint. */
function situation({ state, detail, next_at }: StandingCard): string {
  const lead = { active: '', waiting: 'waiting ', paused: 'paused: ' }[state];
  return [next_at && `next at ${localTime(next_at).slice(-5)}`, detail && lead + oneLine(detail)]
    .filter(Boolean)
    .join(' · ');
}

export function cardRows({ standing = [] }: SessionInfo, width: number): Row[] {
  return standing.flatMap((card) => {
    const [mark, style] = LOOKS[card.state];
    const words = situation(card);
    const details = words ? paragraph(words, card.state === 'paused' ? style : 'muted', Math.max(1, width - 2)) : [];
    return [
      spread([[TITLES[card.kind], 'heading']], [[oneLine(card.progress), 'muted']], width),
      clipRow(
        [
          [`${mark} `, style],
          [oneLine(card.text), 'plain'],
        ],
        width,
      ),
      ...details.slice(0, MAX_DETAIL_ROWS).map((row): Row => [['  ', 'plain'], ...row]),
    ];
  });
}

export function cardText(card: StandingCard): string {
  return [card.text, card.progress, situation(card)].filter(Boolean).join('\n');
}

export function cardMarks({ standing = [] }: SessionInfo): Row {
  return standing.map(({ kind, state }, index) => [`${index ? ' ' : ''}${LOOKS[state][0]} ${kind}`, LOOKS[state][1]]);
}
