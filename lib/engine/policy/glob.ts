export const ANY_RUN = Symbol('any run');
export type Token<Item> = typeof ANY_RUN | ((item: Item) => boolean);

/** Goes back only to the latest star, so the cost is at most pattern length times input length. */
export function matchTokens<Item>(tokens: Token<Item>[], items: ArrayLike<Item>): boolean {
  let next = 0;
  let afterStar = -1;
  let starEnd = 0;
  for (let at = 0; at < items.length;) {
    const token = tokens[next];
    if (token === ANY_RUN) {
      afterStar = ++next;
      starEnd = at;
    } else if (token?.(items[at] as Item)) {
      next++;
      at++;
    } else if (afterStar >= 0) {
      next = afterStar;
      at = ++starEnd;
    } else return false;
  }
  return tokens.slice(next).every((token) => token === ANY_RUN);
}

const PIECE = /\\.|\[[!^]?\]?(?:\\.|[^\]\\]){0,200}\]|./gsu;

function tokenFor(piece: string): Token<string> {
  if (piece === '*') return ANY_RUN;
  if (piece === '?') return () => true;
  if (piece.length < 3 || !piece.startsWith('[')) {
    const literal = unescapeGlob(piece);
    return (char) => char === literal;
  }
  const negated = /^\[[!^]/.test(piece);
  const ranges = [...piece.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (char) => ranges.some(([, low = '', high = low]) => low <= char && char <= high) !== negated;
}

/** `*`, `?` and `[a-z]`; a backslash makes the next character plain. */
export function compileGlob(pattern: string): (text: string) => boolean {
  const tokens = (pattern.match(PIECE) ?? []).map(tokenFor);
  return (text) => matchTokens(tokens, /[\ud800-\udbff]/.test(text) ? Array.from(text) : text);
}

/** As `compileGlob`, but wildcards stay within one name, and `**` stands for any number of names, or none. */
export function compilePathGlob(pattern: string): (path: string) => boolean {
  const tokens = namesOf(pattern).map((name) => (name === '**' ? ANY_RUN : compileGlob(name)));
  return (path) => matchTokens<string>(tokens, namesOf(path));
}

export const namesOf = (path: string) => path.split('/').filter(Boolean);
export const hasWildcard = (pattern: string) => /[*?]|\[[^[]*\]/.test(pattern.replace(/\\./gs, '_'));
export const escapeGlob = (text: string) => text.replace(/[*?[\]\\]/g, '\\$&');
export const unescapeGlob = (pattern: string) => pattern.replace(/\\(.)/gs, '$1');
