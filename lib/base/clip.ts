/** Cuts to at most `limit` UTF-16 units, ellipsis included, without splitting a surrogate pair. */
export function clipEnd(text: string, limit: number): string {
  return text.length <= limit ? text : `${head(text, limit - 1)}…`;
}

/** Keeps about `limit` characters from the two ends, and says how many went. */
export function clipMiddle(text: string, limit: number, headShare = 0.5): string {
  if (text.length <= limit) return text;
  const start = withWholeEnd(head(text, Math.floor(limit * headShare)));
  const end = withWholeStart(tail(text, limit - start.length));
  return `${start}\n[… ${text.length - start.length - end.length} characters omitted …]\n${end}`;
}

// Half of a secret is not known for one any more, so a cut takes with it the long word that it may have split.
const LONGEST_SPLIT = 300;
const splitWord = (edge: string, pattern: RegExp) => pattern.exec(edge)?.[1]?.length ?? 0;

export function withWholeEnd(text: string): string {
  return text.slice(0, text.length - splitWord(text.slice(-LONGEST_SPLIT), /[\s"',]([!#-&(-+\--~]{6,})$/));
}

export function withWholeStart(text: string): string {
  return text.slice(splitWord(text.slice(0, LONGEST_SPLIT), /^([!#-&(-+\--~]{6,})[\s"',]/));
}

export function head(text: string, length: number): string {
  return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}

export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}

function isLowSurrogate(unit: number): boolean {
  return unit >= 0xdc00 && unit <= 0xdfff;
}
