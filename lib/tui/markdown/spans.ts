// Styled lines from source text. The libraries' worst cases grow faster than their input, so odd input stays plain.
import { nextBoundary } from '../paint/graphemes.js';
import type { Row, Span } from '../paint/row.js';
import { wrapWords } from '../paint/wrap.js';
import type { Style } from '../paint/theme.js';
import { library } from './libraries.js';

const MARKUP = /[*_`[<~\\&]|:\/\//;
// Each of these can make the lexer search the rest of the text.
const OPENERS = /[*~[<`]+|(?<![a-z\d_])_+/gi;
const MAX_OPENERS = 240;
const OVERLONG_RUN = /[*_~[<`(\\]{24}|(?<!\S)\S{1000}|(?<![ \t])[ \t]{200}/;
const MAX_CODE_LINE = 500;

/** Splits at line feeds. A style never changes within a grapheme, whose parts would each take a cell. */
function linesOf(spans: readonly Span[]): Row[] {
  const lines: Span[][] = [];
  let line: Span[] = [];
  for (const [text, style] of spans) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) {
        lines.push(line);
        line = [];
      }
      if (part === '') continue;
      const last = line.at(-1);
      const joins = last && (last[1] === style || nextBoundary(`a${part.slice(0, 2)}`, 0) > 1);
      if (joins) line[line.length - 1] = [last[0] + part, last[1]];
      else line.push([part, style]);
    }
  }
  return [...lines, line];
}

export function inlineLines(text: string, style: Style): Row[] {
  const isWorthLexing =
    MARKUP.test(text) && !OVERLONG_RUN.test(text) && (text.match(OPENERS)?.length ?? 0) <= MAX_OPENERS;
  return linesOf((isWorthLexing && library('inline')?.inlineSpans(text, style)) || [[text, style]]);
}

export function codeLines(lines: readonly string[], language = ''): Row[] {
  if (lines.length === 0) return [];
  const code = lines.join('\n');
  const isWorthLexing = language !== '' && lines.every(({ length }) => length <= MAX_CODE_LINE);
  return linesOf((isWorthLexing && library('highlight')?.highlight(code, language)) || [[code, 'plain']]);
}

/** Without the space that may hang past the edge. */
function trimmed(row: Row): Row {
  const last = row.at(-1);
  return last?.[0].endsWith(' ') ? row.with(-1, [last[0].slice(0, -1), last[1]]) : row;
}

export function wrapLines(lines: readonly Row[], width: number): Row[] {
  return lines.flatMap((line) => wrapWords(line, width).map(trimmed));
}
