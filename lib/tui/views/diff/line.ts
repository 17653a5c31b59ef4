// How one line of a diff looks, before it is wrapped: its colours, its changed words, and what could not be seen.
import { grouped } from '../../../base/amounts.js';
import { codeLines } from '../../markdown/spans.js';
import type { Row } from '../../paint/row.js';
import { onTint } from '../../paint/theme.js';
import { StyledText, type Found } from '../styled-text.js';
import { alignmentOf, differenceOf, invisibleChange, textOf } from './compare.js';
import type { Entry, ParsedDiff, Range } from './parse.js';

/** Lines are coloured in stretches of so many, so a comment that crosses from one to the next may lose its colour. */
const STRETCH = 48;

function languageOf(name: string): string {
  return /[^./]*$/.exec(name)?.[0] ?? '';
}

/** A hunk often starts inside a comment. */
function colouredLines(lines: string[], language: string): Row[] {
  const isInComment = /^\s+\*( |\/|$)/.test(lines[0] ?? '') && !/^(ya?ml|py|sh|rb)$/.test(language);
  return isInComment ? codeLines(['/*', ...lines], language).slice(1) : codeLines(lines, language);
}

/** Gives the syntax colours of a line. Each side is read as the text that it is, and only near the lines asked for. */
export function syntaxColours(diff: ParsedDiff): (index: number) => Row | undefined {
  const known = new Map<number, Row | undefined>();
  return (index) => {
    const { entries, sections, files } = diff;
    const section = sections[entries[index]?.section ?? -1];
    if (known.has(index) || !section) return known.get(index);
    if (known.size > 100 * STRETCH) known.clear();
    const start = index - ((index - section.start) % STRETCH);
    const stretch = entries.slice(start, Math.min(section.end, start + STRETCH)).map((entry, n) => ({ entry, n }));
    const side = entries[index]?.kind === 'removed' ? 'removed' : 'added';
    const lines = stretch.filter(({ entry }) => !entry.piece && (entry.kind === side || entry.kind === 'same'));
    const texts = lines.map(({ entry }) => textOf(diff, entry));
    const rows = colouredLines(texts, languageOf(files[section.file]?.name ?? ''));
    for (const [row, { entry, n }] of lines.entries())
      if (side === 'added' || entry.kind === side) known.set(start + n, rows[row]);
    return known.get(index);
  };
}

/** The text of both lines, if this one replaces another or is replaced. */
function counterparts(diff: ParsedDiff, index: number): [before: string, after: string] | undefined {
  const run = diff.entries[index]?.run;
  if (!run) return undefined;
  const alignment = alignmentOf(diff, run);
  const [before, after] = (alignment.at(alignment.rowOf(index)) ?? []).map((entry) => diff.entries[entry ?? -1]);
  return before && after && [textOf(diff, before), textOf(diff, after)];
}

/** Within the entry's text. */
export function changedRanges(diff: ParsedDiff, index: number): Range[] {
  const entry = diff.entries[index];
  const changed = entry?.piece?.changed;
  if (changed) return [[changed[0] - entry.start, changed[1] - entry.start]];
  const lines = counterparts(diff, index);
  return (lines && differenceOf(...lines)?.[entry?.kind === 'added' ? 'added' : 'removed']) ?? [];
}

function invisibleChangeAt(diff: ParsedDiff, index: number): string | undefined {
  const lines = diff.entries[index]?.kind === 'added' ? counterparts(diff, index) : undefined;
  return lines && invisibleChange(...lines);
}

/** Of lines that all change in the same way, the first says so. */
function notesOf(diff: ParsedDiff, entry: Entry, index: number): string[] {
  const change = invisibleChangeAt(diff, index);
  const isNews = change !== undefined && change !== invisibleChangeAt(diff, index - 1);
  return [...(isNews ? [change] : []), ...(entry.lacksNewline ? ['no newline at the end'] : [])];
}

export interface LineLook {
  colours?: Row | undefined;
  found?: Found | undefined;
  /** Leaves out the text before this offset. */
  from?: number;
}

export function lineRow(diff: ParsedDiff, index: number, { colours, found, from = 0 }: LineLook): Row {
  const entry = diff.entries[index];
  if (!entry) return [];
  const tint = entry.kind === 'added' || entry.kind === 'removed' ? entry.kind : undefined;
  const aside = onTint(tint, 'codeComment');
  if (entry.piece?.isFolded) return [[`⋯ ${grouped(entry.end - entry.start)} unchanged characters ⋯`, aside]];

  const whole = textOf(diff, entry);
  const hasReturn = whole.endsWith('\r') && diff.text[entry.end] === '\n';
  const line = new StyledText(hasReturn ? whole.slice(0, -1) : whole, entry.start, onTint(tint, 'plain'));
  const { text } = line;
  if (colours) line.colour(colours, (style) => onTint(tint, style));
  const ranges = tint ? changedRanges(diff, index) : [];
  const indent = /^[ \t]*/.exec(text)?.[0].length ?? 0;
  for (const [start, end] of ranges) {
    line.mark(start, end, `${tint ?? 'added'}Word`);
    const isBlank = text.slice(Math.max(0, start), end).trim() === '';
    line.showWhiteSpace(start, isBlank ? end : Math.min(end, indent));
  }
  if (tint && !entry.piece) line.showWhiteSpace(text.trimEnd().length, text.length);
  line.markMatches(found);

  const isReturnChanged = ranges.some(([start, end]) => start < end && end === whole.length);
  const ending: Row = hasReturn && tint ? [['<CR>', isReturnChanged ? `${tint}Word` : aside]] : [];
  const notes = notesOf(diff, entry, index).join(', ');
  return [...line.row(from), ...ending, ...(notes ? ([[`  ‹${notes}›`, aside]] as const) : [])];
}
