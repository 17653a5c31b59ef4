// A false alarm sends the model after a fault that is not there, so every doubt ends in silence.
import { basename, extname } from 'node:path';
import { jsonIn } from '../../../../base/json.js';
import { shortPath } from '../../../../base/paths.js';
import { askThread } from '../../../../base/thread.js';
import type { EditedFile } from '../../../agent/toolbox/tool.js';
import type { Problem } from '../problem.js';
import { parsePython, parseShell, type Place } from './interpreters.js';
import type { ParseRequest } from './parse-worker.js';

type Grammar = ParseRequest['grammar'] | 'python' | 'shell';

const PARSE_MS = 5000;
const EXTENSIONS: [RegExp, Grammar][] = [
  [/^\.(json|ipynb|webmanifest)$/, 'json'],
  [/^\.jsonc$/, 'jsonc'],
  [/^\.ya?ml$/, 'yaml'],
  [/^\.([cm]?js|jsx)$/, 'javascript'],
  [/^\.([cm]?ts|tsx)$/, 'typescript'],
  [/^\.pyi?$/, 'python'],
  [/^\.(ba)?sh$/, 'shell'],
];
const ALWAYS_STRICT = /^(package|package-lock|composer)\.json$|\.ipynb$/;
const KNOWN_JSONC =
  /(^|\/)(\.(vscode|zed|devcontainer)\/.*|([jt]sconfig|\.?devcontainer|\.eslintrc|\.babelrc|deno|turbo|pyrightconfig)[^/]*)$/;
const TEMPLATE = /<%|\{%|<\?php|\{\{-|(?<![$=])\{\{[^{}\n:]*\}\}|@[A-Z_]+@/;
const TEMPLATE_PATH = /(^|[/._-])(templates?|tmpl|tpl)[/._-]|\{\{/i;

/** The first syntax error of a file that is new, or had none before. */
export async function newSyntaxError({ path, before, after }: EditedFile, place: Place): Promise<Problem | undefined> {
  if (after === undefined) return undefined;
  const name = shortPath(path, place.root);
  const grammar = grammarOf(name, after, before);
  const problem = grammar && (await firstError(grammar, after, place));
  if (!problem || isTemplate(grammar, name, { before, after }, problem)) return undefined;
  return before && (await firstError(grammar, before, place)) ? undefined : problem;
}

function grammarOf(name: string, text: string, before: string | undefined): Grammar | undefined {
  const [, byName] = EXTENSIONS.find(([pattern]) => pattern.test(extname(name).toLowerCase())) ?? [];
  const [shebang] = /^\ufeff?#!.*/.exec(text) ?? [];
  if (shebang && (byName === 'shell' || !extname(name))) {
    if (/\bpython3?\b/.test(shebang)) return 'python';
    // Some scripts go on in another language.
    return /\b(ba|da)?sh\b/.test(shebang) && !/^exec .*\$0|^'''/m.test(text) ? 'shell' : undefined;
  }
  // Qt keeps its translations, which are XML, in .ts files.
  if (byName === 'typescript' && text.startsWith('<?xml')) return undefined;
  if (byName !== 'json' || ALWAYS_STRICT.test(basename(name))) return byName;
  const hasComments = /^\s*\/[/*]/m.test(text);
  if (KNOWN_JSONC.test(name) || hasComments || (before && jsonIn(before) === undefined)) return 'jsonc';
  return 'commented-json';
}

async function firstError(grammar: Grammar, written: string, place: Place): Promise<Problem | undefined> {
  const text = written.replace(/^\ufeff/, '');
  if (grammar === 'python') return parsePython(text, place);
  if (grammar === 'shell') return parseShell(text, place);
  if (grammar.includes('json') && isPlainJson(text)) return undefined;
  const request: ParseRequest = { grammar, text };
  return askThread(new URL('parse-worker.js', import.meta.url), request, PARSE_MS, place.signal);
}

/** One value, or one on each line. */
function isPlainJson(text: string): boolean {
  return jsonIn(text) !== undefined || text.split('\n').every((line) => !line.trim() || jsonIn(line) instanceof Object);
}

function isTemplate(
  grammar: Grammar,
  name: string,
  { before, after }: { before?: string; after: string },
  { line }: Problem,
) {
  const lines = after.split('\n');
  const isMarkedAnew = TEMPLATE.test(after) && !TEMPLATE.test(before ?? '');
  if (isMarkedAnew && (grammar === 'yaml' || TEMPLATE_PATH.test(name))) return true;
  const near = lines.slice(Math.max(0, line - 2), line).join('\n');
  // Front matter, as Jekyll wants it before any kind of file.
  if (grammar !== 'yaml' && after.startsWith('---')) return true;
  return TEMPLATE.test(near) || (grammar.includes('json') && /(^|[:,[])\s*\$[{(\w]/m.test(near));
}
