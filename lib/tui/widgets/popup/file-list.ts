// The files of a change, with their counts.
import type { Prompt } from '../../../protocol/shapes.js';
import { fit, widthOf } from '../../paint/graphemes.js';
import { rowWidth, spread, type Row, type Span } from '../../paint/row.js';
import type { Dialog } from '../../state/widgets.js';
import { countsRow } from '../../views/diff/counts.js';
import type { DiffFile, ParsedDiff } from '../../views/diff/parse.js';
import { oncePer } from './content.js';

const WIDTH_FOR_LIST_BESIDE = 110;
const BESIDE = { least: 24, share: 0.28, most: 40, besidesName: 12 };

export function hunksOf({ files, sections }: ParsedDiff, file: number): number[] {
  const start = files[file]?.firstSection ?? 0;
  return Array.from({ length: (files[file + 1]?.firstSection ?? sections.length) - start }, (_, n) => start + n);
}

export function chosenFile({ sections }: ParsedDiff, { hunk }: Dialog): number {
  return sections[hunk]?.file ?? 0;
}

export function leftOutOf(diff: ParsedDiff, file: number, { droppedHunks }: Dialog): 'all' | 'some' | undefined {
  if (droppedHunks.size === 0) return undefined;
  const hunks = hunksOf(diff, file);
  const count = hunks.filter((hunk) => droppedHunks.has(hunk)).length;
  return count === hunks.length ? 'all' : count > 0 ? 'some' : undefined;
}

/** The end of a path says most. */
export function clipStart(name: string, width: number): string {
  const excess = widthOf(name) - width;
  if (excess <= 0) return name;
  const end = name.slice(fit(name, excess + 2).length);
  return `…${end.slice(Math.max(0, end.indexOf('/')))}`;
}

function kindMark({ change }: DiffFile): Span {
  return change === 'deleted' ? ['D ', 'bad'] : change ? ['A ', 'good'] : ['M ', 'muted'];
}

/** The files that a grave reason is about, by their place in the diff. */
const graveFiles = oncePer((prompt: Prompt): boolean[] => {
  if (prompt.kind !== 'approval') return [];
  const paths = new Set(prompt.reasons?.flatMap(({ grave, path }) => (grave && path) || []));
  return prompt.command.split('\n').map((path) => paths.has(path));
});

export function listRow(diff: ParsedDiff, index: number, dialog: Dialog, width: number): Row {
  const file = diff.files[index];
  if (!file) return [];
  const [isChosen, leftOut] = [index === chosenFile(diff, dialog), leftOutOf(diff, index, dialog)];
  const counts: Row = leftOut ? [[leftOut === 'all' ? 'left out' : 'in part', 'warning']] : countsRow(file);
  const isGrave = graveFiles(dialog.prompt)[index];
  const name: Span = [
    clipStart(file.name, width - rowWidth(counts) - 5),
    leftOut === 'all' ? 'struck' : isChosen ? 'heading' : isGrave ? 'bad' : 'plain',
  ];
  return spread(
    [[isChosen ? '›' : ' ', 'heading'], [isGrave ? '!' : ' ', 'danger'], kindMark(file), name],
    counts,
    width,
  );
}

/** Zero where the list has to stand above the diff. */
export function widthBeside({ files }: ParsedDiff, width: number): number {
  if (files.length < 2 || width < WIDTH_FOR_LIST_BESIDE) return 0;
  const longest = files.reduce((most, { name }) => Math.max(most, name.length), 0);
  return Math.max(
    BESIDE.least,
    Math.min(longest + BESIDE.besidesName + 2, Math.floor(width * BESIDE.share), BESIDE.most),
  );
}

/** Exactly `height` rows of `width` cells, around the chosen file. */
export function listBeside(diff: ParsedDiff, dialog: Dialog, width: number, height: number): Row[] {
  const { length } = diff.files;
  const first = Math.max(0, Math.min(chosenFile(diff, dialog) - (height >> 1), length - height));
  const below = length - first - height;
  return Array.from({ length: height }, (_, row): Row => {
    if (height > 4 && row === 0 && first > 0) return spread([[`  ↑ ${first + 1} more`, 'muted']], [], width);
    if (height > 4 && row === height - 1 && below > 0) return spread([[`  ↓ ${below + 1} more`, 'muted']], [], width);
    return first + row < length ? listRow(diff, first + row, dialog, width) : spread([], [], width);
  });
}
