// Edits YAML as text. Printing a parsed document back would restyle lines that are not ours to touch.
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, type Pair, stringify, type YAMLMap } from 'yaml';
import type { Splice } from '../base/splice.js';
import { isMapping } from '../base/json.js';
import { readYaml, YAML_OPTIONS } from './yaml.js';

/** Sets one key, or removes it for `undefined`. Returns undefined if that cannot be done without changing more. */
export function editYaml(text: string, path: string[], value: unknown): string | undefined {
  const document = readYaml(text);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const splice = isMap(document.contents)
    ? editMap(text, document.contents, path, value)
    : append(text, text.length, '', path, value);
  const edited = text.slice(0, splice.start) + splice.text.replaceAll('\n', newline) + text.slice(splice.end);

  // Anchors and unusual layouts can make a local edit mean something else, so the result is checked whole.
  const result = readYaml(edited);
  const wanted = withValue(document.toJS(), path, value);
  return result.errors.length === 0 && isDeepStrictEqual(pruned(result.toJS()), pruned(wanted)) ? edited : undefined;
}

function editMap(text: string, map: YAMLMap, path: string[], value: unknown): Splice {
  const [name, ...rest] = path;
  const pair = map.items.find(({ key }) => isScalar(key) && String(key.value) === name);
  if (pair && rest.length > 0 && isMap(pair.value)) return editMap(text, pair.value, rest, value);
  if (value === undefined && (!pair || rest.length > 0)) return { start: 0, end: 0, text: '' };
  if (map.flow) return editFlowMap(text, map, pair, path, value);

  const [mapStart] = rangeOf(map);
  const indent = ' '.repeat(mapStart - lineStart(text, mapStart));
  if (!pair) return append(text, lineEnd(text, pairEnd(text, map.items.at(-1))), indent, path, value);

  const [start, end] = rangeOf(pair.value);
  const isOneLine = end > start && !text.slice(rangeOf(pair.key)[0], end).includes('\n');
  if (isOneLine && value !== undefined) return { start, end, text: inline(nest(rest, value)) };
  const lines = value === undefined ? '' : block(indent, path, value);
  return { start: lineStart(text, rangeOf(pair.key)[0]), end: lineEnd(text, pairEnd(text, pair)), text: lines };
}

function editFlowMap(
  text: string,
  map: YAMLMap,
  pair: Pair | undefined,
  [name, ...rest]: string[],
  value: unknown,
): Splice {
  const entry = value === undefined ? '' : `${inline(name)}: ${inline(nest(rest, value))}`;
  if (pair) {
    const end = pairEnd(text, pair);
    const comma = entry ? '' : (/^\s*,\s*/.exec(text.slice(end))?.[0] ?? '');
    return { start: rangeOf(pair.key)[0], end: end + comma.length, text: entry };
  }
  const last = map.items.at(-1);
  const at = last ? pairEnd(text, last) : rangeOf(map)[0] + 1;
  return { start: at, end: at, text: last ? `, ${entry}` : entry };
}

function append(text: string, at: number, indent: string, path: string[], value: unknown): Splice {
  if (value === undefined) return { start: at, end: at, text: '' };
  const opening = at === 0 || text[at - 1] === '\n' ? '' : '\n';
  return { start: at, end: at, text: opening + block(indent, path, value) };
}

const rangeOf = (node: unknown) => (isNode(node) && node.range) || ([0, 0, 0] as const);
const lineStart = (text: string, at: number) => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);
const lineEnd = (text: string, at: number) => text.indexOf('\n', at) + 1 || text.length;

/** Where its last value ends, short of the comments and blank lines that follow. */
function pairEnd(text: string, pair: Pair | undefined): number {
  if (isMap(pair?.value) && !pair.value.flow) return pairEnd(text, pair.value.items.at(-1));
  return text.slice(0, Math.max(rangeOf(pair?.key)[1], rangeOf(pair?.value)[1])).trimEnd().length;
}

const nest = (path: string[], value: unknown): unknown => path.reduceRight((inner, name) => ({ [name]: inner }), value);

function block(indent: string, path: string[], value: unknown): string {
  return stringify(nest(path, value), { ...YAML_OPTIONS, lineWidth: 0 }).replace(/^(?=.)/gm, indent);
}

/** Printed inside a list, so that it is quoted as it would have to be anywhere on one line. */
function inline(value: unknown): string {
  const style = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 } as const;
  const printed = stringify([value], { ...YAML_OPTIONS, ...style }).trim();
  return printed.includes('\n') ? JSON.stringify(value) : printed.slice(1, -1);
}

function withValue(root: unknown, [name, ...rest]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  if (!isMapping(root)) return value === undefined ? root : nest([name, ...rest], value);
  return { ...root, [name]: withValue(root[name], rest, value) };
}

/** An empty section and a missing one mean the same. */
function pruned(value: unknown): unknown {
  if (!isMapping(value)) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([name, inner]) => [name, pruned(inner)])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
