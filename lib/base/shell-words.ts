import { RequestError } from '../protocol/errors.js';

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^\s'"\\]+)|([^])/g;

/** Quotes and backslashes work as in a shell; nothing is expanded. */
export function splitLikeShell(arg: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [, space, single, double, escaped, plain, stray] of `${arg.trim()} `.matchAll(PIECE)) {
    if (stray)
      throw new RequestError(
        'invalid_params',
        `A ${stray} is never closed. Quote text like "this", or write \\${stray}.`,
        'arg',
      );
    if (space === undefined) word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain);
    else if (word !== undefined) words.push(word);
    if (space) word = undefined;
  }
  return word === undefined ? words : [...words, word.trimEnd()];
}
