// Finds values that are known to be secrets: whole, cut short at either end, or folded over several lines.
import { type Found, lineByLine } from './found.js';
import { looksRandom } from './values.js';

/** Values are looked up by each run of this many characters, so the cost does not grow with their number. */
const RUN = 4;
const MOST_PER_RUN = 12;
const MOST_CHARACTERS = 1_000_000;
const SHORTEST_PART = 10;
/** A part this long counts whatever it spells, which also bounds the work spent on parts that do not. */
const SURE_PART = 32;
const FOLD = /[ \\]?\r?\n[ \t]{0,16}/y;
const FOLD_BEFORE = /(?<=([ \\]?\r?\n[ \t]{0,16}))/y;

interface Known {
  text: string;
  /** The start of `text` that only marks the secret, as `PASSWORD=` does. Such a text counts only whole. */
  marking: number;
}

const keyAt = (text: string, at: number) =>
  ((text.charCodeAt(at) & 127) << 21) |
  ((text.charCodeAt(at + 1) & 127) << 14) |
  ((text.charCodeAt(at + 2) & 127) << 7) |
  (text.charCodeAt(at + 3) & 127);
const slotOf = (key: number) => Math.imul(key, 0x9e3779b1) >>> 16;

export class KnownValues {
  private readonly texts = new Set<string>();
  private readonly places = new Map<number, [Known, number][]>();
  private readonly mayBeKnown = new Uint8Array(1 << 16);
  private characters = 0;

  /** With `marking`, the value counts only after those words. */
  add(value: string, marking = ''): void {
    const text = marking + value;
    if (this.texts.has(text) || this.characters + text.length > MOST_CHARACTERS) return;
    this.texts.add(text);
    this.characters += text.length;
    const known = { text, marking: marking.length };
    for (let at = 0; at + RUN <= text.length; at += at < SURE_PART ? 1 : RUN) {
      const key = keyAt(text, at);
      const places = this.places.get(key) ?? [];
      if (places.length < MOST_PER_RUN && places.at(-1)?.[0] !== known) places.push([known, at]);
      this.places.set(key, places);
      this.mayBeKnown[slotOf(key)] = 1;
    }
  }

  find(text: string): Found[] {
    const found: Found[] = [];
    let floor = 0;
    for (let at = 0; this.texts.size > 0 && at + RUN <= text.length; at++) {
      const key = keyAt(text, at);
      if (!this.mayBeKnown[slotOf(key)]) continue;
      let reached = at;
      for (const [known, offset] of this.places.get(key) ?? []) {
        const match = matchAround(text, at, known, offset, floor);
        if (match) found.push(...lineByLine(text, match.start, match.end));
        reached = Math.max(reached, match?.end ?? at);
      }
      if (reached === at) continue;
      // Another value may overlap this one, or hold it.
      floor = Math.max(floor, reached - 8 * SURE_PART);
      at = Math.max(at, reached - RUN);
    }
    return found;
  }
}

/** Follows a value both ways from where `text` at `at` agrees with it at `offset`. */
function matchAround(text: string, at: number, known: Known, offset: number, floor: number): Found | undefined {
  const value = known.text;
  let [start, end, first, last] = [at, at, offset, offset];
  while (last < value.length) {
    const next = text[end] === value[last] ? end : end + foldAt(FOLD, text, end);
    if (text[next] !== value[last]) break;
    [end, last] = [next + 1, last + 1];
  }
  while (first > 0 && start > floor) {
    const next = text[start - 1] === value[first - 1] ? start : start - foldAt(FOLD_BEFORE, text, start);
    if (text[next - 1] !== value[first - 1]) break;
    [start, first] = [next - 1, first - 1];
  }
  const length = last - first;
  if (length === value.length) {
    return known.marking && /\w/.test(text[end] ?? '') ? undefined : { start: start + known.marking, end };
  }
  if (known.marking || length < SHORTEST_PART) return undefined;
  const isCut = (first === 0 || isEdge(text[start - 1])) && (last === value.length || isEdge(text[end]));
  const isMost = isCut && length >= value.length * 0.6;
  return length >= SURE_PART || isMost || looksRandom(value.slice(first, last)) ? { start, end } : undefined;
}

const isEdge = (character: string | undefined) => character === undefined || '\r\n…['.includes(character);

function foldAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  const match = pattern.exec(text);
  return (match?.[1] ?? match?.[0] ?? '').length;
}
