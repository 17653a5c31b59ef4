import type { Style } from '../theme.js';

/** For a line of a unified diff, from its first hunk on. */
export function diffStyle(line: string): Style {
  if (line.startsWith('+')) return 'good';
  if (line.startsWith('-')) return 'bad';
  return line.startsWith('@@') || line.startsWith('\\') ? 'muted' : 'plain';
}

export function isFileHeader(line: string): boolean {
  return /^(--- a?|\+\+\+ b?)\//.test(line);
}

/** Drops the two lines that name the file, unless they are what shows that it is being deleted. */
export function withoutFileHeader(diff: string): string {
  return diff.replace(/^--- .*\n\+\+\+ (?!\/dev\/null\n).*\n(?=@@)/, '');
}
