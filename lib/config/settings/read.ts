// The settings in a file that has been parsed. No YAML is read here, so a start with an unchanged file loads no parser.
import { isMapping } from '../../base/json.js';
import { ConfigError } from '../config-error.js';
import { flawInGuard, isGuardingList, misplacedGuard } from './guards.js';
import { isHarmless } from './harmless.js';
import { DEFAULT_SETTINGS, type Setting, SETTINGS, type Settings } from '../settings.js';
import { CONTAINER_SETTINGS } from './topics/containers.js';

const PLACEHOLDER = /\$\{(?:env:)?([A-Za-z_]\w*)\}/g;
// The one section that may be a plain value instead.
const SHORTHAND_SECTION = 'model';

export interface ParsedYaml {
  root: unknown;
  /** By the JSON of the names that lead to a value. Folded lines lack their dashes, so YAML joined them into one text. */
  places: Map<string, { line?: number; isFolded: boolean }>;
}

/**
 * Keys that the table lacks are ignored, since Hermes keeps its own in the same file.
 * With `onOddValue`, a wrong value of a harmless setting is reported there, and its default holds.
 */
export function settingsIn(
  path: string,
  { root, places }: ParsedYaml,
  env: NodeJS.ProcessEnv,
  onOddValue?: (key: string, error: unknown) => void,
): Settings {
  const placeOf = (names: string[]) => places.get(JSON.stringify(names));
  const errorAt = (names: string[], problem: string) =>
    new ConfigError(path, placeOf(names)?.line, `${names.join('.') || 'the file'} ${problem}`);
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
    if (!parsed.success || (isGuardingList(key) && placeOf(names)?.isFolded))
      throw errorAt(names, `must be ${expects}.`);
    const flaw = flawInGuard(key, parsed.data);
    if (flaw) throw errorAt(names, flaw);
    return parsed.data;
  }

  const settings: Record<string, unknown> = { ...DEFAULT_SETTINGS };
  for (const [key, setting] of Object.entries<Setting>(SETTINGS)) {
    try {
      settings[key] = read(key, setting);
    } catch (error) {
      const isUnused = key in CONTAINER_SETTINGS && settings['terminal.backend'] !== 'docker';
      if (!onOddValue || !(isUnused || isHarmless(key))) throw error;
      onOddValue(key, error);
    }
  }
  return settings as Settings;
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
