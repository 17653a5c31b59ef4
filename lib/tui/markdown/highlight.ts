// Colours for fenced code. Loaded on demand. A grammar must come after those that it extends.
import Prism from 'prismjs';
import 'prismjs/components/prism-typescript.js';
import 'prismjs/components/prism-jsx.js';
import 'prismjs/components/prism-tsx.js';
import 'prismjs/components/prism-json.js';
import 'prismjs/components/prism-yaml.js';
import 'prismjs/components/prism-toml.js';
import 'prismjs/components/prism-ini.js';
import 'prismjs/components/prism-bash.js';
import 'prismjs/components/prism-python.js';
import 'prismjs/components/prism-ruby.js';
import 'prismjs/components/prism-go.js';
import 'prismjs/components/prism-rust.js';
import 'prismjs/components/prism-c.js';
import 'prismjs/components/prism-cpp.js';
import 'prismjs/components/prism-csharp.js';
import 'prismjs/components/prism-java.js';
import 'prismjs/components/prism-kotlin.js';
import 'prismjs/components/prism-swift.js';
import 'prismjs/components/prism-lua.js';
import 'prismjs/components/prism-sql.js';
import 'prismjs/components/prism-diff.js';
import 'prismjs/components/prism-docker.js';
import 'prismjs/components/prism-makefile.js';
import 'prismjs/components/prism-hcl.js';
import 'prismjs/components/prism-markup-templating.js';
import 'prismjs/components/prism-php.js';
import type { Span } from '../cells/row.js';
import type { Style } from '../theme.js';

const ALIASES = new Map(
  Object.entries({
    bash: ['zsh', 'console'],
    cpp: ['c++', 'cc', 'hpp'],
    go: ['golang'],
    hcl: ['terraform', 'tf'],
    javascript: ['mjs', 'cjs'],
    json: ['jsonc', 'jsonl'],
    diff: ['patch'],
    makefile: ['make'],
    rust: ['rs'],
  }).flatMap(([name, aliases]) => aliases.map((alias) => [alias, name] as const)),
);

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

/** Undefined for a language without a grammar. */
export function highlight(code: string, language: string): Span[] | undefined {
  const name = ALIASES.get(language.toLowerCase()) ?? language.toLowerCase();
  const grammar = Object.hasOwn(Prism.languages, name) ? Prism.languages[name] : undefined;
  return typeof grammar === 'object' ? spansOf(Prism.tokenize(code, grammar), 'plain') : undefined;
}
