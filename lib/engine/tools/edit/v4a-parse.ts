// The V4A patch format: file sections between "*** Begin Patch" and "*** End Patch", with hunks found by context.
import { clipEnd } from '../../../base/clip.js';

export interface Hunk {
  /** The text after each `@@`: lines that come before the hunk in the file. */
  anchors: string[];
  lines: { sign: ' ' | '+' | '-'; text: string }[];
  isAtEnd: boolean;
}

export type Operation =
  | { kind: 'add'; path: string; lines: string[] }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

const HEADER = /^\*\*\* ?(Add|Update|Delete|Move) File: *(\S.*)$/;
const FORMAT =
  'A patch is "*** Begin Patch", then sections that start with "*** Add File: PATH", "*** Update File: PATH" or ' +
  '"*** Delete File: PATH" and whose lines start with "+", "-", " " or "@@", then "*** End Patch".';

export function pathsInV4a(patch: string): string[] {
  return patch.split(/\r?\n/).flatMap((line) => HEADER.exec(line)?.[2]?.trim() ?? []);
}

export function parseV4a(patch: string): Operation[] {
  const sections: { verb: string; path: string; body: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    if (/^\*\*\* ?(Begin|End) Patch\s*$/.test(line)) continue;
    const [, verb, path] = HEADER.exec(line) ?? [];
    const section = sections.at(-1);
    if (verb && path) sections.push({ verb, path: path.trim(), body: [] });
    else if (section) section.body.push(line);
    else if (line.trim()) throw unexpected(line);
  }
  if (sections.length === 0) throw new Error(`The patch names no file. ${FORMAT}`);
  return sections.map(({ verb, path, body }) =>
    parseSection(verb, path, body.slice(0, body.findLastIndex((line) => line !== '') + 1)),
  );
}

function parseSection(verb: string, path: string, body: string[]): Operation {
  if (verb === 'Delete') return { kind: 'delete', path };
  if (verb === 'Add') {
    const stray = body.find((line) => line !== '' && !line.startsWith('+'));
    if (stray !== undefined) throw unexpected(stray);
    return { kind: 'add', path, lines: body.map((line) => line.slice(1)) };
  }
  if (verb === 'Move') {
    const [from, moveTo] = path.split(/ +-> +/);
    if (!from || !moveTo) throw new Error('Write a move as "*** Move File: OLD -> NEW".');
    return { kind: 'update', path: from, moveTo, hunks: parseHunks(body) };
  }
  const moveTo = /^\*\*\* ?Move to: *(\S.*)$/.exec(body[0] ?? '')?.[1]?.trim();
  if (body.length === 0) throw new Error(`The section for ${path} is empty. ${FORMAT}`);
  return { kind: 'update', path, moveTo, hunks: parseHunks(moveTo ? body.slice(1) : body) };
}

function parseHunks(body: string[]): Hunk[] {
  let hunk: Hunk = { anchors: [], lines: [], isAtEnd: false };
  const hunks = [hunk];
  for (const line of body) {
    // Editors and models drop the space of an empty context line.
    const sign = line[0] ?? ' ';
    if (line.startsWith('@@')) {
      if (hunk.lines.length > 0) hunks.push((hunk = { anchors: [], lines: [], isAtEnd: false }));
      const anchor = line.replace(/^@@(?: -[\d,]+ \+[\d,]+ @@)?|@@\s*$/g, '').trim();
      if (anchor) hunk.anchors.push(anchor);
    } else if (sign === ' ' || sign === '+' || sign === '-') hunk.lines.push({ sign, text: line.slice(1) });
    else if (/^\*\*\* ?End of File/.test(line)) hunk.isAtEnd = true;
    else if (!line.startsWith('\\ No newline')) throw unexpected(line);
  }
  return hunks.filter(({ lines }) => lines.length > 0);
}

function unexpected(line: string): Error {
  return new Error(`Unexpected line in the patch: "${clipEnd(line, 120)}". ${FORMAT}`);
}
