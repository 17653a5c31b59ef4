// What a value looks like: made by a machine, chosen by a person, or no secret at all.

const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const UNSPEAKABLE = /^[^aeiouy]*$|[^aeiouy]{5}/i;
const LONGEST_WORD = 15;
/** The start of a long value says enough. */
const SAMPLE = 200;

/** Whether it changes between capitals, small letters and digits more often than names in code do, and spells little. */
export function looksRandom(value: string): boolean {
  let [all, spelt, changes, end] = [0, 0, 0, -1];
  for (const { 0: piece, index } of value.slice(0, SAMPLE).matchAll(PIECE)) {
    const isLetters = !/^\d/.test(piece);
    if (isLetters && piece.length > LONGEST_WORD && UNSPEAKABLE.test(piece) && !/(.)\1{3}/.test(piece)) return true;
    if (isLetters && piece.length >= (/^[A-Z]+$/.test(piece) ? 6 : 3) && !UNSPEAKABLE.test(piece))
      spelt += piece.length;
    if (index === end) changes++;
    all += piece.length;
    end = index + piece.length;
  }
  // Among many short pieces, some spell a word by chance.
  const mostSpelt = all >= 16 && changes >= all / 3.2 ? 0.75 : 0.55;
  return all >= 8 && changes >= Math.max(3, all / 6) && spelt < all * mostSpelt;
}

/** For a value too short for `looksRandom`: it falls into many scraps, and not all are those of camel case. */
export function spellsNoName(value: string): boolean {
  const pieces = value.match(new RegExp(`${PIECE.source}|.`, 'g')) ?? [];
  const words = pieces.filter(
    (piece) => /^[A-Z]?[a-z]{2,}$/.test(piece) && piece.length > 2 && !UNSPEAKABLE.test(piece),
  );
  const isCamelCase = pieces.every((piece) => /^[A-Za-z][a-z]+$/.test(piece));
  return pieces.length >= Math.max(4, value.length / 4) && !isCamelCase && words.join('').length < value.length * 0.6;
}

export function isPlainWord(value: string): boolean {
  return value.length <= LONGEST_WORD && /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+)$/u.test(value);
}

/** Words and nothing else, as in `lm-studio` or `accessToken`. */
export function isWords(value: string): boolean {
  return /^[A-Za-z_./ -]+$/.test(value) && (value.match(PIECE) ?? []).every(isPlainWord) && !looksRandom(value);
}

/** It stands for a value that is elsewhere, or that somebody has yet to fill in. */
const STAND_IN = new RegExp(
  [
    String.raw`^\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_]+$|\d$)|^[<{[(\x60]|^%(?:[a-z(]|\w+%$)|^#\{|\$\{|\{\{|\[redacted`,
    String.raw`\.\.\.|…|\*{3}|[xX]{4}|(?<![a-z])(?:[Yy]our|YOUR)(?![a-z])|EXAMPLE(?:KEY)?$`,
  ].join('|'),
);
const STOCK =
  /^(?:true|false|yes|no|on|off|none|null|nil|undefined|required|optional|enabled|disabled|root|admin|user|guest|test|dev|local|example|default|secret|token|pass|pwd?|passw(?:or)?d|change-?_?me|postgres|mysql|mongo|redis|lm-?studio|ollama|empty|not-needed|\d{1,3})$/i;

/** A default that everybody knows, and that is a word of other text too. */
export const isStock = (value: string) => STOCK.test(value);

export function isStandIn(value: string): boolean {
  return isStock(value) || STAND_IN.test(value);
}

/** A key in base 64 may begin with a slash, and a temporary folder has a random name. Its first folder tells. */
export function isPath(value: string): boolean {
  if (!/^(?:~|\.{0,2})\/[\w./@+ -]*$/.test(value)) return false;
  return /^~|^\/[A-Z]?[a-z]{3,14}\/|\./.test(value) || !looksRandom(value);
}

/** Unlike any word or name, so that it can be hidden wherever it turns up without garbling other text. */
export function isDistinct(value: string): boolean {
  if (isStandIn(value) || isPath(value)) return false;
  if (/^[\d.]+$/.test(value)) return value.length >= 10;
  return isWords(value) ? value.length >= 12 && !isPlainWord(value) : value.length >= 6 && !isPlainWord(value);
}
