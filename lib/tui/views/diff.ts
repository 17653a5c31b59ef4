import type { Style } from '../theme.js';

/** For a line of a unified diff, from its first hunk on. */
export function diffStyle(line: string): Style {
  if (line.startsWith('+')) return 'good';
  if (line.startsWith('-')) return 'bad';
  return line.startsWith('@@') || line.startsWith('\\') ? 'muted' : 'plain';
}
