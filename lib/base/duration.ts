// Lengths of time, as people type and read them. Each is held as milliseconds.
export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNITS = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS };
const PART = /(\d+(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?/giy;
const MOST_WORDS = 9;

/** Such as `30s`, `1.5h`, `1h 30m`, `every 5 minutes` or `every hour`, to the second. A bare number is none. */
export function parseDuration(text: string): number | undefined {
  const counted = text.replace(/^every (?=\d)/i, '').replace(/^every /i, '1');
  let [ms, length] = [0, 0];
  for (const [part, count, unit = ''] of counted.matchAll(PART)) {
    ms += Number(count) * UNITS[unit.charAt(0).toLowerCase() as keyof typeof UNITS];
    length += part.length;
  }
  return length > 0 && length === counted.length ? Math.round(ms / SECOND_MS) * SECOND_MS : undefined;
}

/** The duration that a sentence starts with, and the rest as typed. */
export function leadingDuration(text: string): [ms: number, rest: string] | undefined {
  // "Every second line" is no interval.
  if (/^every\s+(?!\d|\s|(minute|hour|day|week)(\s|$))/i.test(text)) return undefined;
  let found: [number, string] | undefined;
  let wasTerse = false;
  const words: string[] = [];
  for (const { 0: word, index } of text.matchAll(/\S+\s*/g)) {
    if (words.push(word.trim()) > MOST_WORDS) break;
    const ms = parseDuration(words.join(' '));
    if (ms === undefined) continue;
    // `1h 30m` is one duration, but in `1h 30 second summary` and `5m 3d chart` the sentence has begun.
    const isTerse = /^\d/.test(word);
    if (found && (ms >= 2 * found[0] || isTerse !== wasTerse)) break;
    wasTerse = isTerse;
    found = [ms, text.slice(index + word.length)];
  }
  return found;
}

/** As `450ms`, `1.2s`, `1m05s` or `1d12h`. From ten seconds up, fractions are dropped. */
export function formatDuration(ms: number): string {
  if (ms >= 1 && ms < SECOND_MS) return `${Math.floor(ms)}ms`;
  if (ms < 10 * SECOND_MS) return `${Number((Math.max(0, ms) / SECOND_MS).toFixed(1))}s`;
  let [text, left] = ['', ms];
  for (const unit of ['d', 'h', 'm', 's'] as const) {
    const count = Math.floor(left / UNITS[unit]);
    left %= UNITS[unit];
    if (count > 0) text += String(count).padStart(text ? 2 : 1, '0') + unit;
  }
  return text;
}
