const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

const PART = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)/g;
const LEADING = new RegExp(`^(?:every\\s+)?((?:${PART.source})+)(?:\\s+|$)`, 'i');

/**
 * Takes such as `30s`, `1h30m`, `1.5h`, `every 5 minutes` or `every hour` off the start, as milliseconds.
 * A bare number is no interval, and without one the text stays whole.
 */
export function leadingInterval(text: string): [ms: number | undefined, rest: string] {
  const counted = text.replace(/^every\s+(?=(minute|hour|day)(\s|$))/i, '1');
  const [taken, interval] = LEADING.exec(counted) ?? [];
  if (!taken || !interval) return [undefined, text];
  let ms = 0;
  for (const [, count, unit = ''] of interval.toLowerCase().matchAll(PART))
    ms += Number(count) * UNITS[unit[0] as keyof typeof UNITS];
  return [Math.round(ms / UNITS.s) * UNITS.s, counted.slice(taken.length)];
}

export function formatInterval(ms: number): string {
  let left = ms;
  const parts = Object.entries(UNITS).map(([unit, size]) => {
    const count = Math.floor(left / size);
    left %= size;
    return count > 0 ? `${count}${unit}` : '';
  });
  return parts.join('') || '0s';
}
