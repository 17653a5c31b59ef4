import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, visit } from 'yaml';
import { messageOf } from '../../base/errors.js';
import { ConfigError } from '../config-error.js';
import { isRead } from './ignored-keys.js';
import { type ParsedYaml, settingsIn } from './read.js';
import type { Settings } from '../settings.js';
import { readYaml } from '../yaml.js';

// What comes along from a web page. Indenting with no-break spaces is even valid YAML, with every such key unknown.
const PASTED_DEBRIS = [
  [/(?<=^ *|^ *[\w.-]+:|^ *-)\u00a0/m, 'a no-break space stands for a plain one'],
  [/^```/m, 'a Markdown fence is no part of it'],
] as const;

export function parseSettings(
  path: string,
  text: string,
  env: NodeJS.ProcessEnv,
  onOddValue?: (key: string, error: unknown) => void,
): Settings {
  return settingsIn(path, parseYaml(path, text), env, onOddValue);
}

export function parseYaml(path: string, text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const document = readYaml(text, lineCounter);
  const lineAt = (offset: number | undefined) => (offset === undefined ? undefined : lineCounter.linePos(offset).line);
  const invalid = (problem: string, offset?: number) =>
    new ConfigError(path, lineAt(offset), `not valid YAML (${problem}); correct it and try again.`);

  const [error] = document.errors;
  for (const [pattern, problem] of PASTED_DEBRIS) {
    const found = pattern.exec(text);
    if (found && (error || isOutsideValues(document, found.index))) throw invalid(problem, found.index);
  }
  if (error) throw invalid(error.message, error.pos[0]);
  const repeated = repeatedKey(document.contents, '');
  if (repeated) throw invalid(`${repeated.key} is written twice`, repeated.offset);
  let root: unknown;
  try {
    root = document.toJS();
  } catch (cause) {
    throw invalid(messageOf(cause));
  }

  const places: ParsedYaml['places'] = new Map();
  function notePlaces(node: unknown, names: string[]): void {
    if (!isNode(node)) return;
    const source = isScalar(node) && node.range ? text.slice(node.range[0], node.range[1]) : '';
    const isFolded = /^[^[].*\n\s*\S/.test(source.replace(/^[>|].*\n|^["']/, '').trim());
    places.set(JSON.stringify(names), { line: lineAt(node.range?.[0]), isFolded });
    if (isSeq(node)) node.items.forEach((item, index) => notePlaces(item, [...names, String(index)]));
    if (isMap(node)) for (const { key, value } of node.items) notePlaces(value, [...names, String(key)]);
  }
  notePlaces(document.contents, []);
  return { root, places };
}

function isOutsideValues(document: Document, offset: number): boolean {
  let isInside = false;
  visit(document, {
    Scalar(role, { range, type }) {
      if (role !== 'key' && type !== 'PLAIN' && range && range[0] <= offset && offset < range[1]) isInside = true;
    },
  });
  return !isInside;
}

/** Hermes lets the later one win, which could drop a rule in silence. Among keys that we ignore, that is no matter. */
function repeatedKey(node: Document['contents'], prefix: string): { key: string; offset?: number } | undefined {
  if (!isMap(node)) return undefined;
  const seen = new Set<string>();
  for (const { key: name, value } of node.items) {
    if (!isScalar(name)) continue;
    const key = prefix + String(name.value);
    if (!isRead(key)) continue;
    const found = seen.has(key) ? { key, offset: name.range?.[0] } : isNode(value) && repeatedKey(value, `${key}.`);
    if (found) return found;
    seen.add(key);
  }
  return undefined;
}
