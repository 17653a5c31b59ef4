// What an approval is about: the command with its uncovered parts marked, the text to type, or the paths and their diff.
import { shortPath } from '../../../base/paths.js';
import { reveal } from '../../../base/sanitize.js';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { cachedByWidth, joinBlocks, type Block, type Row, type Span } from '../../paint/row.js';
import { wrapRow } from '../../paint/wrap.js';
import type { Dialog } from '../../state/widgets.js';
import { layOutDiff } from '../../views/diff.js';
import { PROMPT } from './content.js';

// Tells a wrapped row from a new line, which in a shell is a new command.
export const CONTINUED: Span = ['↪ ', 'muted'];
export const BLANK: Span = ['  ', 'plain'];
const TYPED: Span = ['› ', 'muted'];

export function lineRows(gutter: Span, line: Row, width: number): Row[] {
  return wrapRow(line, width - 2).map((row, index) => [index === 0 ? gutter : CONTINUED, ...row]);
}

/** The offsets are into the raw text, so it is cut first and revealed after. */
function markedLines({ command, spans, destructive }: ApprovalRequest): Row[] {
  const isMarked = new Uint8Array(command.length);
  for (const [start, end] of spans) isMarked.fill(1, start, end);
  const [marked, unmarked] = [
    destructive ? 'flaggedDanger' : 'flagged',
    spans.length > 0 ? 'plain' : 'strong',
  ] as const;
  const lines: Span[][] = [[]];
  for (let start = 0, end = 0; start < command.length; start = end) {
    while (end < command.length && isMarked[end] === isMarked[start]) end++;
    for (const [index, text] of command.slice(start, end).split('\n').entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push([reveal(text), isMarked[start] ? marked : unmarked]);
    }
  }
  return lines;
}

function commandRows(lines: readonly Row[], width: number): Row[] {
  return lines.flatMap((line, index) => lineRows(index === 0 ? PROMPT : BLANK, line, width));
}

function inputRows({ command, process = '' }: ApprovalRequest, width: number): Row[] {
  const program = reveal(process)
    .split('\n')
    .map((line): Row => [[line, 'plain']]);
  const typed = command.split(/(?<=\n)/).flatMap((line) => {
    const enter: Row = line.endsWith('\n') ? [['↵', 'accent']] : [];
    return lineRows(TYPED, [[reveal(line.replace(/\n$/, '')), 'strong'], ...enter], width);
  });
  return [...commandRows(program, width), ...typed];
}

function pathRows({ command, cwd }: ApprovalRequest, width: number, except: readonly string[] = []): Row[] {
  const paths = command.split('\n').map((path) => reveal(path === cwd ? path : shortPath(path, cwd)));
  return paths.filter((path) => !except.includes(path)).flatMap((path) => lineRows(BLANK, [[path, 'strong']], width));
}

/** Without the diff. */
export const subjectRows = cachedByWidth((request: ApprovalRequest, width): Row[] => {
  switch (request.action) {
    case 'command':
      return commandRows(markedLines(request), width);
    case 'input':
      return inputRows(request, width);
    case 'external':
    case 'inspect':
      return [request.tool, ...(request.command ? request.command.split('\n') : [])].flatMap((line, index) =>
        lineRows(BLANK, [[reveal(line), index === 0 ? 'strong' : 'plain']], width),
      );
    case 'fetch':
    case 'remember':
      return request.command.split('\n').flatMap((line) => lineRows(BLANK, [[reveal(line), 'strong']], width));
    case 'read':
    case 'write':
      return pathRows(request, width);
  }
});

const changeOf = cachedByWidth((request: ApprovalRequest, width) => {
  const layout = layOutDiff(request.diff ?? '', width - (request.hunks ? 2 : 0), request.hunks !== undefined);
  // A path that heads its own diff needs no second mention.
  return { ...layout, paths: pathRows(request, width, layout.files) };
});

function hunkHeading(hunk: number, count: number, isChosen: boolean, isKept: boolean): Row {
  const words = `[${isKept ? 'x' : ' '}] hunk ${hunk + 1} of ${count}${isKept ? '' : ', left out'}`;
  return [[words, isChosen ? 'heading' : 'muted']];
}

export function subjectBody(
  dialog: Dialog,
  request: ApprovalRequest,
  width: number,
): { body: Block; hunkStarts?: number[] } {
  if (!request.diff) return { body: subjectRows(request, width) };
  const { paths, lines, hunkStarts } = changeOf(request, width);
  const { hunks } = request;
  function at(index: number): Row {
    const { row = [], hunk } = lines[index] ?? {};
    if (!hunks || hunk === undefined) return row;
    const [isChosen, isKept] = [hunk === dialog.hunk, !dialog.droppedHunks.includes(hunk)];
    const bar: Span = isChosen ? ['▌ ', 'accent'] : BLANK;
    if (hunkStarts[hunk] === index) return [bar, ...hunkHeading(hunk, hunks, isChosen, isKept)];
    return [bar, ...(isKept ? row : row.map(([text]): Span => [text, 'muted']))];
  }
  return {
    body: joinBlocks(paths, { length: lines.length, at }),
    hunkStarts: hunks ? hunkStarts.map((start) => start + paths.length) : undefined,
  };
}
