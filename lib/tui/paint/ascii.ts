// What is drawn outside a UTF-8 locale. Each cell keeps its place, so no view needs to know.

const MARKS: Record<string, string> = {
  '-': '─━╌┄–—·⋯',
  '|': '‖│┃┆┊▌▎▏⠹⠧',
  '+': '╭╮╰╯┌┐└┘├┤┬┴┼✓✔',
  '*': '•●∴⠋⠇',
  o: '○◦□☐',
  '#': '■▪█▓',
  ':': '▒░',
  x: '✗×⊘☑',
  '>': '›→↪▸▶❯',
  '<': '‹←↵',
  '^': '↑▲',
  v: '↓▾▼',
  '~': '…',
  '/': '⠙⠦',
  '\\': '⠸⠴⠏',
  '=': '⠼═',
};
const QUOTES: Record<string, string> = { '"': '“”', "'": '‘’' };

function standIns(table: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([ascii, marks]) => Array.from(marks, (mark) => [mark, ascii])));
}

function converter(known: Map<string, string>): (grapheme: string) => string {
  return (grapheme) => (/^[ -~]$/.test(grapheme) ? grapheme : (known.get(grapheme) ?? '?'));
}

export const toAscii = converter(standIns({ ...MARKS, ...QUOTES }));

/** For a request: a shell takes curly quotes and these marks as letters, so they must not pass for its quoting. */
export const toUnquotedAscii = converter(standIns({ ...MARKS, '\\': '' }));
