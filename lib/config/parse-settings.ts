import { isNode, LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../text/errors.js';
import { ConfigError } from './config-error.js';
import { DEFAULT_SETTINGS, type Setting, SETTINGS, type Settings } from './settings.js';

const PLACEHOLDER = /\$\{(?:env:)?([A-Za-z_]\w*)\}/g;
// The one section that may be a plain value instead.
const SHORTHAND_SECTION = 'model';

/** Keys that the table lacks are ignored, since Hermes keeps its own in the same file. */
export function parseSettings(path: string, text: string, env: NodeJS.ProcessEnv): Settings {
  const { root, errorAt } = parseYaml(path, text);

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

  const settings: Record<string, unknown> = { ...DEFAULT_SETTINGS };
  for (const [key, setting] of Object.entries<Setting>(SETTINGS)) {
    const written = [key, ...(setting.aliases ?? [])].find((name) => !isUnset(lookUp(name)));
    if (!written) continue;
    const parsed = setting.schema.safeParse(lookUp(written));
    if (!parsed.success) throw errorAt(written.split('.'), `must be ${setting.expects}.`);
    settings[key] = parsed.data;
  }
  return settings as Settings;
}

function parseYaml(path: string, text: string) {
  const lineCounter = new LineCounter();
  // Hermes reads YAML 1.1, where a bare `off` or `no` is false.
  const document = parseDocument(text, { version: '1.1', lineCounter, prettyErrors: false, logLevel: 'silent' });
  const lineAt = (offset: number | undefined) => (offset === undefined ? undefined : lineCounter.linePos(offset).line);
  const invalid = (problem: string, offset?: number) =>
    new ConfigError(path, lineAt(offset), `not valid YAML (${problem}); correct it and try again.`);

  const [error] = document.errors;
  if (error) throw invalid(error.message, error.pos[0]);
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
  return { root, errorAt };
}

function expand(value: unknown, env: NodeJS.ProcessEnv): unknown {
  if (typeof value === 'string') return value.replace(PLACEHOLDER, (whole, name: string) => env[name] ?? whole);
  if (Array.isArray(value)) return value.map((element) => expand(element, env));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, element]) => [name, expand(element, env)]));
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}
