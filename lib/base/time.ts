export const DAY_MS = 24 * 60 * 60 * 1000;

/** As 2026-01-31 09:30, in the local zone or the given one. */
export function localTime(epochMs: number, timeZone?: string): string {
  if (timeZone) return new Date(epochMs).toLocaleString('sv', { timeZone }).slice(0, 16);
  // Intl takes tens of milliseconds to start, and is slow for thousands of rows.
  return new Date(epochMs - new Date(epochMs).getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}
