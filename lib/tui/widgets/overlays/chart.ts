import { grouped, percent } from '../../../base/amounts.js';
import { oneLine } from '../../../base/sanitize.js';
import { widthOf } from '../../paint/graphemes.js';
import { clipRow, spread, type Row } from '../../paint/row.js';
import type { Line } from '../../state/widgets.js';
import { itemsOf } from '../../paint/list.js';
import { EMPTY_LINE, lineOf, reportLines } from '../../views/documents.js';

const MAX_BAR = 48;

interface Share {
  label: string;
  tokens: number;
}

function sum(shares: readonly Share[]): number {
  return shares.reduce((total, { tokens }) => total + tokens, 0);
}

function barLine({ label, tokens }: Share, whole: number, longestLabel: number, digits: number): Line {
  const share = tokens / (whole || 1);
  const draw = (width: number): Row => {
    const labelWidth = Math.min(Math.floor(width * 0.4), longestLabel + 2);
    const count = width < 50 ? '' : ` ${grouped(tokens).padStart(digits)}`;
    const cells = Math.max(1, Math.min(MAX_BAR, width - labelWidth - count.length - 5));
    const filled = share > 0 ? Math.min(cells, Math.max(1, Math.round(share * cells))) : 0;
    return [
      ...spread(clipRow([[oneLine(label), 'plain']], labelWidth - 1), [], labelWidth),
      ['■'.repeat(filled), 'accent'],
      ['·'.repeat(cells - filled), 'muted'],
      [count, 'plain'],
      [percent(tokens, whole).padStart(5), 'muted'],
    ];
  };
  return { ...lineOf([[oneLine(label), 'plain']]), draw };
}

/** The report, with bars in the place of its table. The parts are drawn to the scale of what is used, or most would vanish. */
export function chartLines(report: string, shares: readonly Share[], tableLine?: number): Line[] {
  // The last share is what is free.
  const parts = shares.slice(0, -1);
  const used = { label: 'Window used', tokens: sum(parts) };
  const longestLabel = Math.max(...[used, ...parts].map(({ label }) => widthOf(label)));
  const bar = (share: Share, whole: number) => barLine(share, whole, longestLabel, grouped(used.tokens).length);
  const bars = [
    bar(used, sum(shares)),
    lineOf([['of which', 'muted']]),
    ...parts.map((part) => bar(part, used.tokens)),
  ];
  const lines = itemsOf(reportLines(report));
  if (tableLine === undefined) return [...bars, EMPTY_LINE, ...lines];
  return lines.toSpliced(tableLine, shares.length, EMPTY_LINE, ...bars, EMPTY_LINE);
}
