import { splitLines } from './line-endings.js';

const CONTEXT = 3;
const PATIENCE_MS = 250;
const NO_FINAL_NEWLINE = '\\ No newline at end of file';

export interface FileDiff {
  name: string;
  text: string;
  hunks: Hunk[];
  added: number;
  removed: number;
}

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

/** A complete unified diff. An undefined side is a file that does not exist. */
export async function diffOf(name: string, before: string | undefined, after: string | undefined): Promise<FileDiff> {
  const hunks = await hunksOf(...withoutCommonCarriageReturns(before ?? '', after ?? ''));
  const header = [`--- ${label('a', name, before)}`, `+++ ${label('b', name, after)}`];
  for (const hunk of hunks) hunk.lines = hunk.lines.map((line) => line.toWellFormed());
  const body = hunks.flatMap((hunk) => [heading(hunk), ...hunk.lines]);
  if (body.length === 0) body.push(after === undefined ? '\\ Empty file deleted' : '\\ New empty file');
  const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length;
  return { name, hunks, text: `${[...header, ...body].join('\n')}\n`, added: count('+'), removed: count('-') };
}

export function hunkText(hunk: Hunk): string {
  return [heading(hunk), ...hunk.lines].join('\n');
}

function heading(hunk: Hunk): string {
  return `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
}

async function hunksOf(before: string, after: string): Promise<Hunk[]> {
  if (before === after) return [];
  if (!before || !after) return [singleHunk(before, after)];
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', before, after, '', '', { context: CONTEXT, timeout: PATIENCE_MS });
  return patch?.hunks ?? [singleHunk(before, after)];
}

/** Right but not minimal: everything from the first difference to the last is replaced. */
function singleHunk(before: string, after: string): Hunk {
  const old = splitLines(before);
  const now = splitLines(after);
  const shorter = Math.min(old.length, now.length);
  let prefix = 0;
  while (prefix < shorter && old[prefix] === now[prefix]) prefix++;
  let suffix = 0;
  while (suffix < shorter - prefix && old.at(-1 - suffix) === now.at(-1 - suffix)) suffix++;

  const start = Math.max(0, prefix - CONTEXT);
  const hidden = start + Math.max(0, suffix - CONTEXT);
  const marked = (sign: string, lines: string[]) =>
    lines.flatMap((line) => (line.endsWith('\n') ? [sign + line.slice(0, -1)] : [sign + line, NO_FINAL_NEWLINE]));
  return {
    oldStart: start + 1,
    oldLines: old.length - hidden,
    newStart: start + 1,
    newLines: now.length - hidden,
    lines: [
      ...marked(' ', old.slice(start, prefix)),
      ...marked('-', old.slice(prefix, old.length - suffix)),
      ...marked('+', now.slice(prefix, now.length - suffix)),
      ...marked(' ', old.slice(old.length - suffix, old.length - suffix + CONTEXT)),
    ],
  };
}

/** Where every line ends in CRLF both before and after, showing it would only be noise. */
function withoutCommonCarriageReturns(before: string, after: string): [string, string] {
  const bareNewline = /(?<!\r)\n/;
  if (!before.includes('\r\n') || bareNewline.test(before) || bareNewline.test(after)) return [before, after];
  return [before.replaceAll('\r\n', '\n'), after.replaceAll('\r\n', '\n')];
}

function label(side: string, name: string, text: string | undefined): string {
  if (text === undefined) return '/dev/null';
  const path = name.startsWith('/') ? name : `${side}/${name}`;
  // A line break in a name must not pass for lines of the diff.
  return /[\x00-\x1f]/.test(path) ? JSON.stringify(path) : path;
}

function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}
