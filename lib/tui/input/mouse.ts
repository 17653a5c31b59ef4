export interface MouseReport {
  type: 'mouse';
  action: 'press' | 'drag' | 'release' | 'wheel-up' | 'wheel-down';
  /** Both from zero. */
  column: number;
  row: number;
}

const SGR_REPORT = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])/;
// Terminals without the newer form send three characters that would otherwise count as typed.
const OLD_REPORT = /^\x1b\[M([^\x00-\x1f]{0,3})/;
const MODIFIERS = 4 | 8 | 16;
const ACTIONS: Record<number, MouseReport['action']> = {
  0: 'press',
  3: 'release',
  32: 'drag',
  64: 'wheel-up',
  65: 'wheel-down',
};

function reportsOf([code = 0, column = 1, row = 1]: number[], isRelease: boolean): MouseReport[] {
  const action = ACTIONS[code & ~MODIFIERS];
  return action ? [{ type: 'mouse', action: isRelease ? 'release' : action, column: column - 1, row: row - 1 }] : [];
}

/** The report that `input` starts with, if any. Only the wheel and the left button give one. */
export function readMouse(input: string): { length: number; reports: MouseReport[] } | 'unfinished' | undefined {
  const sgr = SGR_REPORT.exec(input);
  if (sgr) return { length: sgr[0].length, reports: reportsOf(sgr.slice(1, 4).map(Number), sgr[4] === 'm') };
  const [taken, fields = ''] = OLD_REPORT.exec(input) ?? [];
  if (taken === undefined) return undefined;
  if (fields.length < 3) return taken === input ? 'unfinished' : { length: taken.length, reports: [] };
  const numbers = Array.from(fields, (field) => field.charCodeAt(0) - 32);
  return { length: taken.length, reports: reportsOf(numbers, false) };
}
