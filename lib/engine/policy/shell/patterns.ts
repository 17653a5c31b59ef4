// Brace and pathname expansion. In a pattern, a backslash marks each character that was quoted.
import { compileGlob, hasWildcard, unescapeGlob } from '../glob.js';
import type { Places } from '../places.js';

const MAX_WORDS = 2000;
const MAX_BRACED_LENGTH = 2000;

/** Undefined when there would be too many words, or when versions of bash disagree on them. */
export function expandBraces(pattern: string): string[] | undefined {
  const done = [];
  const pending = [pattern];
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    const bare = word.replace(/\\./gs, '__');
    const open = bare.indexOf('{');
    if (open < 0 || !/,|\.\./.test(bare.slice(open, bare.lastIndexOf('}') + 1))) {
      done.push(word);
      continue;
    }
    const group = word.length > MAX_BRACED_LENGTH ? undefined : firstGroup(word, bare, open);
    if (!group) return undefined;
    const [before, after] = [word.slice(0, open), word.slice(group.end)];
    // In `@{u}..HEAD@{1}` the braces are plain text.
    const choices = group.choices ?? [`\\${word.slice(open, group.end - 1)}\\}`];
    pending.push(...choices.map((choice) => before + choice + after).reverse());
    if (done.length + pending.length > MAX_WORDS) return undefined;
  }
  return done;
}

function firstGroup(word: string, bare: string, open: number): { end: number; choices?: string[] } | undefined {
  const choices = [];
  let start = open + 1;
  let depth = 0;
  for (let at = start; at < bare.length; at++) {
    const char = bare[at];
    if (char === '{') depth++;
    else if (char === '}' && depth > 0) depth--;
    else if (char === ',' && depth === 0) {
      choices.push(word.slice(start, at));
      start = at + 1;
    } else if (char === '}') {
      const last = word.slice(start, at);
      if (choices.length > 0) return { end: at + 1, choices: [...choices, last] };
      if (/^\w+$/.test(last) && !bare.includes(',', at)) return { end: at + 1 };
      const items = sequence(last);
      return items && { end: at + 1, choices: items };
    }
  }
  return undefined;
}

function sequence(range: string): string[] | undefined {
  const numeric = /^(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})$/.test(range);
  if (!numeric && !/^([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(range)) return undefined;
  const [from = 0, to = 0] = range.split('..').map((end) => (numeric ? Number(end) : end.charCodeAt(0)));
  const length = Math.abs(to - from) + 1;
  if (length > MAX_WORDS) return undefined;
  return Array.from({ length }, (_, step) => from + step * Math.sign(to - from)).map((item) =>
    numeric ? String(item) : String.fromCharCode(item),
  );
}

/** The paths that a pattern matches, or undefined when they cannot be told. `onList` hears of each folder read. */
export function expandPathnames(
  pattern: string,
  cwd: string | undefined,
  places: Places,
  onList: (folder: string) => void,
): string[] | undefined {
  if ((cwd === undefined && !pattern.startsWith('/')) || /\[[:=.]/.test(pattern)) return undefined;
  const locate = (path: string) => places.resolve(path.startsWith('/') ? path : `${cwd}/${path}`);
  const names = pattern.split('/');
  let found = [''];
  for (const [at, name] of names.entries()) {
    const slash = at < names.length - 1 ? '/' : '';
    if (!hasWildcard(name)) {
      found = found.map((prefix) => prefix + unescapeGlob(name) + slash);
      continue;
    }
    const matches = compileGlob(name);
    const dotted = /^\\?\./.test(name);
    const next = [];
    for (const prefix of found) {
      const folder = locate(prefix);
      if (places.kind(folder) !== 'folder') continue;
      onList(folder);
      const entries = places.list(folder)?.map((entry) => entry.name);
      if (!entries) return undefined;
      // Before version 5.2, `.*` also matches the folder above.
      for (const entry of dotted ? ['..', ...entries] : entries) {
        if ((!dotted && entry.startsWith('.')) || !matches(entry)) continue;
        // A name that is not UTF-8 reaches us garbled, so we could not look at the file.
        if (entry.includes('\ufffd')) return undefined;
        next.push(prefix + entry + slash);
      }
      if (next.length > MAX_WORDS) return undefined;
    }
    found = next;
  }
  if (hasWildcard(names.at(-1) ?? '')) return found.sort();
  return found.filter((path) => (path.endsWith('/') ? places.kind(locate(path)) === 'folder' : exists(path))).sort();

  function exists(path: string): boolean {
    const cut = path.lastIndexOf('/');
    return places.kind(`${locate(path.slice(0, cut + 1))}/${path.slice(cut + 1)}`) !== undefined;
  }
}
