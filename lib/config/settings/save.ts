import { makePrivateFolder } from '../../base/folders.js';
import type { Config } from '../config.js';
import { editConfigFile } from '../config-file.js';
import { ConfigError } from '../config-error.js';
import { editYaml } from '../edit-yaml.js';
import { withLock } from '../../base/lock.js';
import { parseSettings } from './parse.js';
import { yamlValue } from '../yaml.js';

/**
 * Changes one key of `config.yaml` and no other byte; `undefined` removes it. Give the key as a list if a name has a
 * dot in it. A file that is broken, or would become so, is left alone.
 */
export async function saveSetting(config: Config, key: string | string[], value: unknown): Promise<void> {
  const { config: path, own } = config.home;
  const names = typeof key === 'string' ? key.split('.') : key;
  makePrivateFolder(own);
  const edit = (before: string) => {
    assertWellFormed(path, before, config.env);
    const text = editYaml(before, ...throughModelShorthand(before, names, value));
    if (text === undefined)
      throw new ConfigError(path, undefined, `${names.join('.')} cannot be changed by itself; edit the file.`);
    const refuseIfWritten = (odd: string, error: unknown) => {
      const written = names.join('.');
      if (`${odd}.`.startsWith(`${written}.`) || written.startsWith(`${odd}.`)) throw error;
    };
    const settings = parseSettings(path, text.toWellFormed(), config.env, refuseIfWritten);
    config.check?.(settings, path, text);
    return text;
  };
  // The file has a lock of its own. This is the one that version 0.1 takes.
  await withLock(`${own}/config.lock`, () => editConfigFile(path, edit));
  config.overrides.forget(names.join('.'));
  await config.refresh();
}

/** A wrong value may be the very one being corrected, so only broken syntax stops the edit here. */
function assertWellFormed(path: string, text: string, env: NodeJS.ProcessEnv): void {
  try {
    yamlValue(text);
  } catch {
    parseSettings(path, text, env);
  }
}

/** `model: NAME` is short for `model.default`, and must not lose that name when another key joins it. */
function throughModelShorthand(text: string, names: string[], value: unknown): [string[], unknown] {
  const [section, name] = names;
  const written = (yamlValue(text) as { model?: unknown } | null)?.model;
  if (section !== 'model' || !name || typeof written !== 'string') return [names, value];
  if (name === 'default') return [[section], value];
  return value === undefined ? [names, value] : [[section], { default: written, [name]: value }];
}
