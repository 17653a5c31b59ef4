// What the lines before a file's first hunk say about it.
import { reveal } from '../../../base/sanitize.js';

const NO_FILE = '/dev/null';
const NAMES = /--- ([^\n]*)\n\+\+\+ ([^\n]*)\n?/y;
const GIT_HEADER =
  /diff --git ([^\n]*)\n((?:(?:index|(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)|Binary files) [^\n]*\n?)*)/y;

export interface FileHeader {
  /** Safe to draw. */
  name: string;
  change?: 'new file' | 'deleted';
  /** What else happens to it, in words. */
  notes: string[];
  /** Where the name stands in the diff, and where the header ends. */
  nameAt: readonly [start: number, end: number];
  end: number;
}

/** Git writes the bytes of a name beyond ASCII in octal. */
function nameOf(written: string): string {
  const decoded = written.replace(/(?:\\[23][0-7]{2})+/g, (bytes) => {
    return Buffer.from(Array.from(bytes.matchAll(/\d+/g), ([octal]) => parseInt(octal, 8))).toString();
  });
  return reveal((written.startsWith('"') ? decoded.replace(/^"([^\\]*)"\t?$/, '$1') : written).replace(/\t$/, ''));
}

const withoutSide = (written: string) => nameOf(written).replace(/^("?)[ab]\//, '$1');

function modeWords(mode: string): string {
  const special = { '120000': 'a link', '160000': 'a submodule' }[mode];
  return (
    special ?? (parseInt(mode, 8) & 0o100 ? `executable (${mode.slice(-3)})` : `not executable (${mode.slice(-3)})`)
  );
}

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

export function readFileHeader(text: string, start: number): FileHeader | undefined {
  const git = matchAt(GIT_HEADER, text, start);
  const namesAt = start + (git?.[0].length ?? 0);
  const [, both = '', details = ''] = git ?? [];
  const detail = (label: string) => new RegExp(`^${label} (.*)`, 'm').exec(details)?.[1];
  // Git gives names only to a file with hunks, so any that follow another kind are those of the next file.
  const following = matchAt(NAMES, text, namesAt);
  const isOwn = !git || following?.slice(1).some((name) => both.includes(name.replace(/\t$/, '')));
  const names = isOwn ? following : null;
  if (!git && !names) return undefined;

  const end = namesAt + (names?.[0].length ?? 0);
  const half = both.slice((both.length + 1) >> 1);
  const [, before = half, after = half] = names ?? [];
  const [created, origin] = git ? [detail('new file mode'), detail('rename from') ?? detail('copy from')] : [];
  const isDeleted = after === NO_FILE || details.includes('deleted file mode');
  const target = origin && (detail('rename to') ?? detail('copy to'));
  const written = target ?? (isDeleted ? before : after);
  const name = target ? nameOf(target) : withoutSide(written);
  const isNew = before === NO_FILE || created !== undefined;
  const from = origin ? nameOf(origin) : isNew ? name : withoutSide(before);
  const [oldMode, newMode] = git ? [detail('old mode'), detail('new mode')] : [];
  const notes = [
    from !== name && `${details.includes('copy from') ? 'copied' : 'renamed'} from ${from}`,
    oldMode && newMode && `was ${modeWords(oldMode)}, becomes ${modeWords(newMode)}`,
    created && created !== '100644' && modeWords(created),
    details.includes('Binary files') && 'binary',
  ].filter((note) => typeof note === 'string');
  const nameStart = start + text.slice(start, end).lastIndexOf(written);
  const change = isDeleted ? 'deleted' : isNew ? 'new file' : undefined;
  return { name, change, notes, nameAt: [nameStart, nameStart + written.length], end };
}
