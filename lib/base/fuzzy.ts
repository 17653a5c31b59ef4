export interface FuzzyMatch {
  score: number;
  /** The offsets in the text that matched. */
  positions: number[];
}

const RUN = 8;
const WORD_START = 6;
const WHOLE = 30;

function startsWord(text: string, at: number): boolean {
  return at === 0 || /[^\p{L}\p{N}]/u.test(text.charAt(at - 1));
}

/** Unlike `toLowerCase`, it keeps every offset. */
function fold(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}

function positionsOf(word: string, text: string): number[] | undefined {
  let whole = text.indexOf(word);
  for (let at = whole; at !== -1; at = text.indexOf(word, at + 1)) {
    if (!startsWord(text, at)) continue;
    whole = at;
    break;
  }
  if (whole !== -1) return Array.from({ length: word.length }, (_, n) => whole + n);
  let at = -1;
  for (const unit of word.split('')) if ((at = text.indexOf(unit, at + 1)) === -1) return undefined;
  // Walking back from the earliest end gives the tightest match.
  const positions = [at];
  for (let n = word.length - 2; n >= 0; n--) positions.unshift((at = text.lastIndexOf(word.charAt(n), at - 1)));
  return positions;
}

/** Each word of the query must occur in the text, with gaps allowed and in any case. Runs and word starts score. */
export function fuzzyMatch(query: string, text: string): FuzzyMatch | undefined {
  const folded = fold(text);
  const match: FuzzyMatch = { score: -text.length / 1000, positions: [] };
  for (const word of fold(query).split(/\s+/).filter(Boolean)) {
    const positions = positionsOf(word, folded);
    if (!positions) return undefined;
    positions.forEach((at, n) => {
      const gap = n === 0 ? at / 200 : at - (positions[n - 1] ?? 0) - 1;
      match.score += (n > 0 && gap === 0 ? RUN : startsWord(folded, at) ? WORD_START : 0) - Math.min(gap, 3);
    });
    if (word === folded) match.score += WHOLE;
    match.positions.push(...positions);
  }
  return match;
}

/** The items that match, best first. A blank query keeps them all, in their order. */
export function fuzzyFilter<Item>(query: string, items: readonly Item[], textOf: (item: Item) => string) {
  const matches = items.flatMap((item) => {
    const match = fuzzyMatch(query, textOf(item));
    return match ? [{ item, ...match }] : [];
  });
  return query.trim() ? matches.sort((one, other) => other.score - one.score) : matches;
}
