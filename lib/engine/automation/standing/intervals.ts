const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** Milliseconds, from such as `30s` or `1h30m`. A bare number is no interval. */
export function parseInterval(word: string): number | undefined {
  if (!/^(\d+[dhms])+$/i.test(word)) return undefined;
  const parts = [...word.toLowerCase().matchAll(/(\d+)(\D)/g)];
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit as keyof typeof UNITS], 0);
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
