// A diff under review: the list of its files, the name of the one in view, the chosen hunk, and what is left out.
import { countOf } from '../../../base/amounts.js';
import { keyFor } from '../../input/keymap.js';
import { mapped } from '../../paint/list.js';
import { rowWidth, type Row, type Span } from '../../paint/row.js';
import type { Dialog } from '../../state/widgets.js';
import { openDiff } from '../../views/diff/index.js';
import { countsRow } from '../../views/diff/counts.js';
import type { ParsedDiff } from '../../views/diff/parse.js';
import { drawnAt, fileLabel, ruled } from '../../views/diff/rows.js';
import type { Feed } from '../../views/feed.js';
import { keyHint } from '../../views/text.js';
import { joinFeeds, oneBlock, type BodyView } from './body.js';
import { pairHint, type Subject } from './content.js';
import { chosenFile, clipStart, leftOutOf, listBeside, listRow, widthBeside } from './file-list.js';
import { foundIn } from './matches.js';

const WIDTH_FOR_COUNTS = 60;
const WIDTH_FOR_ALL_HINTS = 100;
/** Fewer are told apart by their own headings. */
const FEWEST_LISTED_ABOVE = 3;
const DIVIDER: Span = [' │ ', 'guide'];
const BARS = {
  none: ['  ', 'guide'],
  chosen: ['▌ ', 'accent'],
  leftOut: [' ✗', 'warning'],
  chosenLeftOut: ['▌✗', 'warning'],
} satisfies Record<string, Span>;

export function diffOf({ prompt }: Dialog): ParsedDiff | undefined {
  return prompt.diff ? openDiff(prompt, prompt.diff).parsed : undefined;
}

export function isDivisible({ prompt }: Dialog): boolean {
  return prompt.kind === 'approval' && prompt.hunks !== undefined;
}

/** For the title, which is always in view. */
export function changeSummary(dialog: Dialog, width: number): Row {
  const diff = diffOf(dialog);
  if (!diff || diff.files.length === 0) return [];
  const { files, sections } = diff;
  const count: Span = [` ${countOf(files.length, 'file')}`, 'strong'];
  if (width < WIDTH_FOR_COUNTS) return files.length > 1 ? [count] : [];
  const { size } = dialog.droppedHunks;
  if (size > 0) return [count, [` · ${sections.length - size} of ${sections.length} hunks kept`, 'warning']];
  return [count, [' ', 'plain'], ...countsRow(diff)];
}

export function changeHints(dialog: Dialog, width: number): Row[] {
  const diff = diffOf(dialog);
  if (!diff) return [];
  const hasFiles = diff.files.length > 1;
  const files = hasFiles ? [pairHint('previous-file', 'next-file', 'file')] : [];
  if (!isDivisible(dialog)) return files;
  const isBrief = hasFiles && width < WIDTH_FOR_ALL_HINTS;
  const verb = (isOut: boolean) => (isOut ? 'keep' : isBrief ? 'skip' : 'leave out');
  const isFileOut = leftOutOf(diff, chosenFile(diff, dialog), dialog) === 'all';
  if (hasFiles) files.push(keyHint('toggle-file', verb(isFileOut), 'strong'));
  if (isBrief) return [...files, pairHint('previous-hunk', 'next-hunk', 'hunk', ` ${keyFor('toggle-hunk')}`)];
  const toggle = keyHint('toggle-hunk', verb(dialog.droppedHunks.has(dialog.hunk)), 'strong');
  return [...files, pairHint('previous-hunk', 'next-hunk', 'hunk'), toggle];
}

function heading(diff: ParsedDiff, index: number, dialog: Dialog, width: number): Row {
  const file = diff.files[index];
  if (!file) return [];
  const isOut = leftOutOf(diff, index, dialog) === 'all';
  const place: Row = diff.files.length > 1 && width > 50 ? [[` · ${index + 1}/${diff.files.length}`, 'muted']] : [];
  const counts: Row = [...(isOut ? ([['left out', 'warning']] as const) : countsRow(file)), ...place];
  const room = width - rowWidth(counts) - 2 - rowWidth(fileLabel({ ...file, name: '' }));
  return ruled(fileLabel({ ...file, name: clipStart(file.name, Math.max(room, width >> 1)) }), counts, width);
}

/** `lead` gives what stands above the diff. */
export function changeSubject(dialog: Dialog, width: number, lead: (width: number) => Feed): Subject {
  const { prompt, droppedHunks, search } = dialog;
  const view = openDiff(prompt, prompt.diff ?? '');
  const diff = view.parsed;
  const { files, entries, sections } = diff;
  const beside = widthBeside(diff, width);
  const room = beside ? width - beside - DIVIDER[0].length : width;
  const listed = beside || files.length < FEWEST_LISTED_ABOVE ? 0 : files.length + 1;
  // One block at every width, so that the view keeps its place when the window changes.
  const list = oneBlock({ length: listed, at: (file) => listRow(diff, file, dialog, room) });
  const above = joinFeeds(lead(room), list);
  const start = above.length;

  const hasBars = prompt.kind === 'approval' && (isDivisible(dialog) || files.length > 1);
  const inner = room - (hasBars ? BARS.none[0].length : 0);
  const hit = (search?.hits[search.at] ?? -1) - start;
  const pattern = foundIn(dialog)?.pattern;
  const found = pattern && { pattern, hit: (entries[hit]?.start ?? NaN) + view.textAt(hit).search(pattern) };
  // The first frame does not wait for colours.
  const lines = view.feed(inner, { found, isPlain: dialog.touchedAt === undefined });

  function barOf(hunk: number): Row {
    if (!hasBars) return [];
    const isChosen = isDivisible(dialog) ? hunk === dialog.hunk : sections[hunk]?.file === chosenFile(diff, dialog);
    if (droppedHunks.has(hunk)) return [isChosen ? BARS.chosenLeftOut : BARS.leftOut];
    return [isChosen ? BARS.chosen : BARS.none];
  }

  function at(index: number) {
    const { section = -1, kind } = entries[index] ?? {};
    const rows = lines.at(index);
    if (kind === 'file') {
      const own = rows.length > 1 || found ? rows : [heading(diff, sections[section]?.file ?? 0, dialog, inner)];
      return mapped(own, (row): Row => [...barOf(-1), ...row]);
    }
    const isOut = droppedHunks.has(section);
    return mapped(rows, (row): Row => [
      ...barOf(section),
      ...(isOut ? row.map(([text]): Span => [text, 'muted']) : row),
    ]);
  }

  function framed({ rows, blocks, top }: BodyView, height: number): Row[] {
    const entry = entries[(blocks[0] ?? 0) - start];
    const isNameless = entry && entry.section >= 0 && height > 1 && (entry.kind !== 'file' || top.row > 0);
    const file = sections[entry?.section ?? 0]?.file ?? 0;
    // It covers the first row, which is why a page is one row less than the view.
    const named = isNameless ? rows.with(0, [...barOf(-1), ...heading(diff, file, dialog, inner)]) : rows;
    if (!beside) return named;
    return listBeside(diff, dialog, beside, height).map((row, n) => [...row, DIVIDER, ...(named[n] ?? [])]);
  }

  return {
    feed: joinFeeds(above, { length: entries.length, at }),
    textAt: (block) => (entries[block - start]?.piece?.isFolded ? '' : view.textAt(block - start)),
    drawnAt: (block) => start + drawnAt(lines.layout, block - start),
    change: { diff, start },
    framed,
  };
}
