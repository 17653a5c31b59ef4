import stringWidth from 'fast-string-width';

/** For text that is printed rather than drawn. Breaks at spaces where it can, and loses nothing but those spaces. */
export function wrapText(text: string, columns: number): string {
  return text
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((line) => (line.length <= columns / 2 || stringWidth(line) <= columns ? [line] : wrapLine(line, columns)))
    .join('\n');
}

function wrapLine(line: string, columns: number): string[] {
  const rows: string[] = [];
  let row = '';
  let width = 0;
  const pieces = (line.match(/ +|[^ ]+/g) ?? []).flatMap((word) =>
    stringWidth(word) > columns ? (word.match(/\P{M}\p{M}*|\p{M}+/gu) ?? []) : [word],
  );
  for (const piece of pieces) {
    const pieceWidth = stringWidth(piece);
    const overflows = width + pieceWidth > columns;
    if (overflows) rows.push(row.trimEnd());
    if (overflows) [row, width] = piece.trim() ? [piece, pieceWidth] : ['', 0];
    else [row, width] = [row + piece, width + pieceWidth];
  }
  return row ? [...rows, row] : rows;
}
