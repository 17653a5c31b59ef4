import { setImmediate as breathe } from 'node:timers/promises';
import type { Directive } from '../../../protocol/shapes.js';
import { countOf, grouped } from '../../../base/amounts.js';
import { head } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { shortPath } from '../../../base/paths.js';
import { toText } from '../../process/git.js';
import { FAR_ROOTS } from '../../store/checkpoints/far-disk.js';
import type { Content } from '../../store/checkpoints/recorder.js';
import { LINK } from '../../store/checkpoints/tree.js';
import { diffOf } from '../../tools/edit/diff.js';
import { splitLines } from '../../tools/edit/line-endings.js';

const FAR_ROOT = new RegExp(`^${FAR_ROOTS}/[^/]+`);
const MAX_DIFF = 1_000_000;
/** Once files of this many bytes have proved too long, others of their size are taken to be. */
const MAX_IN_VAIN = 2_000_000;

export interface ShownFile {
  name: string;
  text: string;
  /** Such as `+3 -1`. */
  size: string;
}

interface Sides {
  from?: Content;
  to?: Content;
}

/** A line break in a name must not pass for a line of ours. */
export function nameOf(path: string, root?: string): string {
  const name = toText(root ? shortPath(path, root) : path).replace(FAR_ROOT, '');
  return /[\x00-\x1f]/.test(name) ? JSON.stringify(name) : name;
}

/** One file is in memory at a time. Past the limit a file is still named, so nothing changes unannounced. */
export async function showChanges(
  changes: { name: string; load: () => Sides }[],
  signal: AbortSignal,
): Promise<ShownFile[]> {
  const files = [];
  let [room, inVain] = [MAX_DIFF, 0];
  for (const { name, load } of changes) {
    await breathe(undefined, { signal });
    const sides = load();
    const bytes = (sides.from?.bytes.length ?? 0) + (sides.to?.bytes.length ?? 0);
    const isHopeless = inVain > MAX_IN_VAIN && bytes > room / 2;
    const file = isHopeless ? { name, text: '', size: sizesOf(sides) } : await showChange(name, sides, room);
    const fits = file.text !== '' && file.text.length <= room;
    if (fits) room -= file.text.length;
    else inVain += bytes;
    files.push(fits ? file : { ...file, text: `\\ Too long to show: ${name} (${file.size})\n` });
  }
  return files;
}

export const joinDiffs = (files: ShownFile[]) => files.map(({ text }) => text).join('');

export function asDiff(text: string): Directive | string {
  if (!text) return 'No changes.';
  const rest = text.length > MAX_DIFF * 2 ? '\n\\ The rest is left out; name a path, or use --stat.' : '';
  return { type: 'exec', output: head(text, MAX_DIFF * 2).replace(/\n$/, '') + rest, format: 'diff' };
}

export function asStat(files: Omit<ShownFile, 'text'>[]): string {
  if (files.length === 0) return 'No changes.';
  return `${columns(files.map(({ name, size }) => [name, size]))}\n${countOf(files.length, 'file')} changed`;
}

/** Its text is empty if it would not fit in `room`. */
async function showChange(name: string, { from, to }: Sides, room: number): Promise<ShownFile> {
  const header = `--- ${from ? `a/${name}` : '/dev/null'}\n+++ ${to ? `b/${name}` : '/dev/null'}\n`;
  const isRemoded = from && to && from.mode !== to.mode;
  const note = isRemoded ? `\\ Was ${kindOf(from)}, becomes ${kindOf(to)}\n` : '';
  if (from && to?.bytes.equals(from.bytes)) return { name, text: header + note, size: 'mode' };
  if (isBinary(from) || isBinary(to)) {
    return { name, text: `${header}\\ Binary file: ${sizesOf({ from, to })}\n${note}`, size: 'binary' };
  }
  const [before, after] = [textOf(from), textOf(to)];
  const least = leastDiff(before, after);
  if (least.length > room) return { name, text: '', size: `+${least.added} -${least.removed}` };
  const { text, added, removed } = await diffOf(name, before, after);
  return { name, text: text + note, size: `+${added} -${removed}` };
}

/** What any diff must hold: the lines that the other side has less often. Counting them costs a pass, not a search. */
function leastDiff(before = '', after = '') {
  const surplus = new Map<string, number>();
  for (const line of splitLines(after)) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of splitLines(before)) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  const least = { added: 0, removed: 0, length: 0 };
  for (const [line, count] of surplus) {
    least[count > 0 ? 'added' : 'removed'] += Math.abs(count);
    least.length += Math.abs(count) * (line.length + 1);
  }
  return least;
}

const sizesOf = ({ from, to }: Sides) =>
  `from ${countOf(from?.bytes.length ?? 0, 'byte')} to ${grouped(to?.bytes.length ?? 0)}`;
const kindOf = ({ mode }: Content) => (mode === LINK ? 'a link' : `mode ${mode.toString(8)}`);
const isBinary = (content?: Content) => content?.bytes.includes(0) ?? false;

function textOf(content: Content | undefined): string | undefined {
  const text = content?.bytes.toString();
  return content?.mode === LINK ? `link to ${text}\n` : text;
}
