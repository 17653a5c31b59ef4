// Colours for fenced code. Loaded on demand.
import Prism from 'prismjs';
import type { Span } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { loadedGrammar } from './grammars.js';

const TOKEN_TYPES: [Style, string[]][] = [
  ['codeKeyword', ['keyword', 'tag', 'atrule', 'important', 'directive', 'selector']],
  ['codeString', ['string', 'char', 'template-string', 'triple-quoted-string', 'attr-value', 'regex']],
  ['codeLiteral', ['number', 'boolean', 'null', 'constant', 'symbol', 'variable']],
  ['codeName', ['function', 'class-name', 'builtin', 'property', 'key', 'attr-name', 'coord']],
  ['codeComment', ['comment', 'prolog', 'doctype', 'shebang']],
  ['good', ['inserted-sign']],
  ['bad', ['deleted-sign']],
  ['plain', ['interpolation']],
];
const STYLE_OF = new Map(TOKEN_TYPES.flatMap(([style, types]) => types.map((type) => [type, style] as const)));

function spansOf(stream: Prism.TokenStream, style: Style): Span[] {
  if (typeof stream === 'string') return [[stream, style]];
  if (Array.isArray(stream)) return stream.flatMap((part) => spansOf(part, style));
  return spansOf(stream.content, STYLE_OF.get(stream.type) ?? style);
}

/** Undefined for a language without a grammar, or whose grammar has yet to load. */
export function highlight(code: string, language: string): Span[] | undefined {
  const name = loadedGrammar(language);
  const grammar = name && Prism.languages[name];
  return grammar ? spansOf(Prism.tokenize(code, grammar), 'plain') : undefined;
}
