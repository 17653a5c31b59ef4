import type { Directive } from '../../../protocol/shapes.js';
import { countOf, grouped } from '../../../base/amounts.js';
import { head } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { toText } from '../../process/git.js';
import { type Change, LINK, type Version } from '../../store/checkpoints/shadow.js';
import { diffOf } from '../../tools/edit/diff.js';

const MAX_DIFF = 1_000_000;

export interface ShownFile {
  name: string;
  text: string;
  /** Such as `+3 -1`. */
  size: string;
}

/** A line break in a name must not pass for a line of ours. */
export function nameOf(path: string): string {
  return /[\x00-\x1f]/.test(path) ? JSON.stringify(toText(path)) : toText(path);
}

export async function showChanges(changes: Change[], signal: AbortSignal): Promise<ShownFile[]> {
  const files = [];
  for (const change of changes) {
    signal.throwIfAborted();
    files.push(await showChange(change));
  }
  return files;
}

/** Past the limit a file is still named, so nothing changes unannounced. */
export function joinDiffs(files: ShownFile[]): string {
  let room = MAX_DIFF;
  const parts = files.map(({ name, text, size }) => {
    if (text.length > room) return `\\ Too long to show: ${name} (${size})\n`;
    room -= text.length;
    return text;
  });
  return parts.join('');
}

export function asDiff(text: string): Directive | string {
  if (!text) return 'No changes.';
  const rest = text.length > MAX_DIFF * 2 ? '\n\\ The rest is left out; name a path, or use --stat.' : '';
  return { type: 'exec', output: head(text, MAX_DIFF * 2).replace(/\n$/, '') + rest, format: 'diff' };
}

export function asStat(files: Omit<ShownFile, 'text'>[]): string {
  if (files.length === 0) return 'No changes.';
  return `${columns(files.map(({ name, size }) => [name, size]))}\n${countOf(files.length, 'file')} changed`;
}

async function showChange({ path, from, to }: Change): Promise<ShownFile> {
  const name = nameOf(path);
  const header = `--- ${from ? `a/${name}` : '/dev/null'}\n+++ ${to ? `b/${name}` : '/dev/null'}\n`;
  const isRemoded = from && to && from.mode !== to.mode;
  const note = isRemoded ? `\\ Was ${kindOf(from)}, becomes ${kindOf(to)}\n` : '';
  if (from?.content === to?.content) return { name, text: header + note, size: 'mode' };
  if (isBinary(from) || isBinary(to)) {
    const sizes = `from ${countOf(from?.content.length ?? 0, 'byte')} to ${grouped(to?.content.length ?? 0)}`;
    return { name, text: `${header}\\ Binary file: ${sizes}\n${note}`, size: 'binary' };
  }
  const { text, added, removed } = await diffOf(toText(path), textOf(from), textOf(to));
  return { name, text: text + note, size: `+${added} -${removed}` };
}

const kindOf = ({ mode }: Version) => (mode === LINK ? 'a link' : `mode ${mode.toString(8)}`);
const isBinary = (version?: Version) => version?.content.includes('\0') ?? false;

function textOf(version: Version | undefined): string | undefined {
  if (!version) return undefined;
  const text = toText(version.content);
  return version.mode === LINK ? `link to ${text}\n` : text;
}
