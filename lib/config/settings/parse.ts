import { type Document, isMap, isNode, isScalar, LineCounter, visit } from 'yaml';
import { messageOf } from '../../base/errors.js';
import { ConfigError } from '../config-error.js';
import { flawInGuard, isGuardingList, misplacedGuard } from './guards.js';
import { isHarmless } from './harmless.js';
import { isRead } from './ignored-keys.js';
import { DEFAULT_SETTINGS, type Setting, SETTINGS, type Settings } from '../settings.js';
import { isMapping, readYaml } from '../yaml.js';

const PLACEHOLDER = /\$\{(?:env:)?([A-Za-z_]\w*)\}/g;
// The one section that may be a plain value instead.
const SHORTHAND_SECTION = 'model';
// What comes along from a web page. Indenting with no-break spaces is even valid YAML, with every such key unknown.
const PASTED_DEBRIS = [
  [/(?<=^ *|^ *[\w.-]+:|^ *-)\u00a0/m, 'a no-break space stands for a plain one'],
  [/^```/m, 'a Markdown fence is no part of it'],
] as const;

/**
 * Keys that the table lacks are ignored, since Hermes keeps its own in the same file.
 * With `onOddValue`, a wrong value of a harmless setting is reported there, and its default holds.
 */
export function parseSettings(
  path: string,
  text: string,
  env: NodeJS.ProcessEnv,
  onOddValue?: (key: string, error: unknown) => void,
): Settings {
  const { root, errorAt, isFolded } = parseYaml(path, text);
  const misplaced = misplacedGuard(root);
  if (misplaced) {
    const nested = misplaced.meant.split('.').reduceRight((inner, name) => `{${name}: ${inner}}`, '…');
    throw errorAt(misplaced.names, `is not read where it stands, so it guards nothing; write ${nested.slice(1, -1)}.`);
  }

  function lookUp(key: string): unknown {
    const names = key.split('.');
    let value = root;
    for (const [depth, name] of names.entries()) {
      if (isMapping(value)) value = value[name];
      else if (isUnset(value) || (names[0] === SHORTHAND_SECTION && typeof value === 'string')) return undefined;
      else throw errorAt(names.slice(0, depth), `must be a section of "key: value" lines.`);
    }
    return key === SHORTHAND_SECTION && isMapping(value) ? undefined : expand(value, env);
  }

  function read(key: string, { aliases = [], variable, schema, expects, fallback }: Setting): unknown {
    const written = [key, ...aliases].find((name) => !isUnset(lookUp(name)));
    const given = variable && (variable.outranksFile || !written) && env[variable.name]?.trim();
    if (given) {
      const parsed = schema.safeParse(given);
      if (parsed.success) return parsed.data;
      throw new ConfigError(
        `${variable.name}=${given}`,
        undefined,
        `this variable, of .env or the shell, must be ${expects}.`,
      );
    }
    if (!written) return fallback;
    const names = written.split('.');
    const parsed = schema.safeParse(lookUp(written));
    if (!parsed.success || (isGuardingList(key) && isFolded(names))) throw errorAt(names, `must be ${expects}.`);
    const flaw = flawInGuard(key, parsed.data);
    if (flaw) throw errorAt(names, flaw);
    return parsed.data;
  }

  const settings: Record<string, unknown> = { ...DEFAULT_SETTINGS };
  for (const [key, setting] of Object.entries<Setting>(SETTINGS)) {
    try {
      settings[key] = read(key, setting);
    } catch (error) {
      if (!onOddValue || !isHarmless(key)) throw error;
      onOddValue(key, error);
    }
  }
  return settings as Settings;
}

function parseYaml(path: string, text: string) {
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

  function errorAt(names: string[], problem: string): ConfigError {
    const node = document.getIn(names, true);
    const line = lineAt(isNode(node) ? node.range?.[0] : undefined);
    return new ConfigError(path, line, `${names.join('.') || 'the file'} ${problem}`);
  }

  /** Lines that lack their dashes, which YAML joins into one text. */
  function isFolded(names: string[]): boolean {
    const node = document.getIn(names, true);
    const source = isScalar(node) && node.range ? text.slice(node.range[0], node.range[1]) : '';
    return /^[^[].*\n\s*\S/.test(source.replace(/^[>|].*\n|^["']/, '').trim());
  }
  return { root, errorAt, isFolded };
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

function expand(value: unknown, env: NodeJS.ProcessEnv): unknown {
  if (typeof value === 'string') return value.replace(PLACEHOLDER, (whole, name: string) => env[name] ?? whole);
  if (Array.isArray(value)) return value.map((element) => expand(element, env));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, element]) => [name, expand(element, env)]));
}

function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}
