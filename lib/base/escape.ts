// Text that goes into a command or a pattern stays text.

/** One word for a POSIX shell. */
export const shellQuote = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * Fills each `__NAME__` in a shell program with its part, which is shell text and is not searched in turn. Where only
 * whole clauses may stand, the place is a line of `# __NAME__`.
 */
export function fillScript(script: string, parts: Record<string, string>): string {
  return script.replace(/(?:^ *# )?__([A-Z]+(?:_[A-Z]+)*)__/gm, (whole, name: string) => parts[name] ?? whole);
}
