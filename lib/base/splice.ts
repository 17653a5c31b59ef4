/** `text` in place of the units from `start` to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The one splice that turns `before` into `after`, less what the two start and end with alike. */
export function changeBetween(before: string, after: string): Splice {
  const shorter = Math.min(before.length, after.length);
  let prefix = 0;
  while (prefix < shorter && before[prefix] === after[prefix]) prefix++;
  let suffix = 0;
  while (suffix < shorter - prefix && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  return { start: prefix, end: before.length - suffix, text: after.slice(prefix, after.length - suffix) };
}
