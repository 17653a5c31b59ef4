const MOST_OFFERED = 3;

/** The names that a mistyped word is closest to, if any is close. */
export function nearestTo(word: string, names: readonly string[]): string[] {
  const limit = word.length > 5 ? 2 : word.length > 2 ? 1 : 0;
  const measured = [...new Set(names)]
    .filter(({ length }) => Math.abs(length - word.length) <= limit)
    .map((name) => ({ name, slips: slipsBetween(word, name) }));
  const least = Math.min(limit, ...measured.map(({ slips }) => slips));
  const closest = measured.filter(({ slips }) => slips === least).map(({ name }) => name);
  return (closest.length > 0 ? closest : names.filter((name) => word && name.startsWith(word))).slice(0, MOST_OFFERED);
}

/** Counts the letters that were added, dropped, replaced, or exchanged with a neighbour. */
function slipsBetween(one: string, other: string): number {
  const table: number[][] = [];
  const at = (i: number, j: number) => table[i]?.[j] ?? Infinity;
  for (let i = 0; i <= one.length; i++) {
    const row: number[] = (table[i] = []);
    for (let j = 0; j <= other.length; j++) {
      const replaced = at(i - 1, j - 1) + Number(one[i - 1] !== other[j - 1]);
      const exchanged = one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(i && j ? Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, exchanged) : i + j);
    }
  }
  return at(one.length, other.length);
}
