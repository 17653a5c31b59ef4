// Quotes and backslashes work as in a shell; nothing is expanded.
import { UsageError } from './errors.js';

const PIECE = /'([^']*)'|"([^"\\]*(?:\\[^][^"\\]*)*)"|\\([^])|([^\s'"\\]+|\\$)/y;

/** The first word and what follows it, or the quote that is never closed. */
function scan(text: string): [word: string, rest: string] | string {
  let [word, end] = ['', 0];
  PIECE.lastIndex = 0;
  for (let piece; (piece = PIECE.exec(text)); end = PIECE.lastIndex)
    word += piece[1] ?? piece[2]?.replace(/\\(["\\])/g, '$1') ?? piece[3] ?? piece[4];
  return /['"]/.test(text.charAt(end)) ? text.charAt(end) : [word, text.slice(end).trimStart()];
}

export function takeWord(text: string): [word: string, rest: string] {
  const found = scan(text.trimStart());
  if (typeof found !== 'string') return found;
  throw new UsageError(`A ${found} is never closed. Quote text like "this", or write \\${found}.`);
}

export function splitLikeShell(text: string): string[] {
  const words: string[] = [];
  for (let word, rest = text.trimStart(); rest; words.push(word)) [word, rest] = takeWord(rest);
  return words;
}

/** The first word of free text, as typed. A quote holds words together only at the start, so `it's` is one word. */
export function takeTypedWord(text: string): [word: string, rest: string] {
  const quoted = /^['"]/.test(text) && scan(text);
  const rest = Array.isArray(quoted) ? quoted[1] : text.replace(/^\S*\s*/, '');
  return [text.slice(0, text.length - rest.length).trimEnd(), rest];
}

/** Text that is one quoted or escaped word loses its quoting. Any other stays as typed. */
export function unquote(text: string): string {
  const hasApostrophe = /^[^'"]/.test(text) && /(?<!\\)['"]/.test(text);
  const found = !hasApostrophe && scan(text);
  return Array.isArray(found) && !found[1] ? found[0] : text;
}

/** The words of free text, those in quotes without them. */
export function typedWords(text: string): string[] {
  const words: string[] = [];
  for (let word, rest = text; rest; words.push(/^['"]/.test(word) ? unquote(word) : word))
    [word, rest] = takeTypedWord(rest);
  return words;
}
