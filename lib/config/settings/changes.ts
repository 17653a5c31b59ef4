// Settings that are given on the command line.
import { isMapping } from '../../base/json.js';
import { nearestTo } from '../../base/nearest.js';
import type { Config } from '../config.js';
import { ConfigError } from '../config-error.js';
import type { Change } from '../overrides.js';
import { type Setting, type SettingKey, SETTINGS, type Settings } from '../settings.js';
import { yamlValue } from '../yaml.js';
import { settingsIn } from './read.js';
import { rememberSecretsIn } from './secrets.js';

export const SET_FLAG = '--set';

const KEYS = Object.keys(SETTINGS) as SettingKey[];
const settingOf = (key: SettingKey): Setting => SETTINGS[key];

export const isKnown = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);

/** As YAML, unless the setting takes the text as it is: `3.10` may be a model's name. */
export function valueOf(key: string, text: string): unknown {
  if (isKnown(key) && SETTINGS[key].schema.safeParse(text).data === text) return text;
  try {
    return yamlValue(text) ?? text;
  } catch {
    return text;
  }
}

/** Reads `KEY=VALUE`. */
export function changeOf(assignment: string): Change {
  const refuse = (problem: string) => new ConfigError(SET_FLAG, undefined, problem);
  const [, written, text = ''] = /^([^.\s=]+(?:\.[^.\s=]+)*)=(.*)$/s.exec(assignment) ?? [];
  if (!written) throw refuse('write KEY=VALUE, such as terminal.timeout=600.');
  if (/^[A-Z][A-Z0-9_]*$/.test(written)) throw refuse(`${written} is a variable; put it in the environment.`);
  const path = KEYS.find((key) => settingOf(key).aliases?.includes(written)) ?? written;
  const key = isKnown(path) ? path : KEYS.find((each) => path.startsWith(`${each}.`));
  if (key) return { key, names: path.split('.'), value: valueOf(path, text) };
  const [near] = nearestTo(path, KEYS);
  throw refuse(
    `there is no setting ${path}; ${near ? `did you mean ${near}?` : '"hermes-tui config show" lists them.'}`,
  );
}

/** The settings that these changes touch, as they would be with the changes in config.yaml. */
export function changedSettings({ written, env }: Config, changes: Change[]): Partial<Settings> {
  const keys = changes.map(({ key }) => key);
  const model = isMapping(written) ? written.model : undefined;
  const start = typeof model === 'string' ? withValue(written, ['model'], { default: model }) : written;
  const root = changes.reduce((section, { names, value }) => withValue(section, names, value), start);
  // A variable may outrank the file, but not the command line.
  const outranked = keys.map((key) => settingOf(key).variable?.name);
  const variables = Object.fromEntries(Object.entries(env).filter(([name]) => !outranked.includes(name)));
  const settings = settingsIn(SET_FLAG, { root, places: new Map() }, variables, (odd, error) => {
    if (keys.some((key) => key === odd)) throw error;
  });
  rememberSecretsIn(settings);
  return Object.fromEntries(keys.map((key) => [key, settings[key]]));
}

function withValue(section: unknown, [name, ...below]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  const before = isMapping(section) ? section : {};
  return { ...before, [name]: withValue(before[name], below, value) };
}
