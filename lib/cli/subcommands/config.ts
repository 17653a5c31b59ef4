import { spawnSync } from 'node:child_process';
import { makePrivateFolder } from '../../base/folders.js';
import { print, warn } from '../output.js';
import { UsageError } from '../../base/errors.js';
import { isSecretField } from '../../base/secrets/names.js';
import { askSecret } from './ask-secret.js';
import { Config } from '../../config/config.js';
import { describeSettings, showValue } from '../../config/settings/describe.js';
import { saveEnvVariable, withoutReferences } from '../../config/env-file.js';
import { findHome } from '../../config/home.js';
import { isRead } from '../../config/settings/ignored-keys.js';
import { readConfigText } from '../../config/config-file.js';
import { saveSetting } from '../../config/settings/save.js';
import { isKnown, valueOf } from '../../config/settings/changes.js';
import { yamlValue } from '../../config/yaml.js';
import { checkRules } from '../../engine/agent/approvals/gather-rules.js';

const VARIABLE = /^[A-Z][A-Z0-9_]*$/;

/** Not loaded, so that a wrong value can be corrected. */
const unreadConfig = () => new Config(findHome(), process.env, checkRules);

export async function show(): Promise<void> {
  print(describeSettings(await loadConfig()));
}

export async function get(key: string): Promise<void> {
  const { settings, home, env } = await loadConfig();
  if (VARIABLE.test(key)) return print(env[key] ? '(set)' : '(not set)');
  const written = key
    .split('.')
    .reduce<unknown>(
      (section, name) => (section as Record<string, unknown> | null)?.[name],
      yamlValue(readConfigText(home.config).text),
    );
  if (!isKnown(key) && written === undefined)
    throw new UsageError(`${key} is not set; "hermes-tui config show" lists the settings.`);
  print(showValue(key, isKnown(key) ? settings[key] : written));
}

/** Without a value a secret is asked for, which keeps it out of the shell's history and the list of processes. */
export async function set(key: string, text: string | undefined): Promise<void> {
  if (text !== undefined) return save(key, text);
  if (!VARIABLE.test(key) && !isSecretField(key)) throw new UsageError(`Give a value: config set ${key} VALUE`);
  const secret = await askSecret(key);
  if (!secret) throw new UsageError('No value was given, so nothing was saved.');
  await (VARIABLE.test(key) ? save(key, withoutReferences(secret)) : save(key, secret, true));
}

export const unset = (key: string) => save(key, undefined);

/** A name in capitals is a variable, such as an API key, and goes to `.env`. */
async function save(key: string, text: string | undefined, isLiteral = false): Promise<void> {
  const config = unreadConfig();
  if (VARIABLE.test(key)) {
    await saveEnvVariable(config.home.env, key, text);
    return print(`${text === undefined ? 'Removed' : 'Saved'} ${key} in ${config.home.env}`);
  }
  if (!/^[^.\s]+(\.[^.\s]+)*$/.test(key))
    throw new UsageError('A key is names joined by dots, such as approvals.timeout.');
  const path = key === 'model' ? 'model.default' : key;
  // The settings may draw on .env, which is read even if they are wrong.
  await config.refresh().catch(() => {});
  await saveSetting(config, path, text === undefined || isLiteral ? text : valueOf(path, text));
  print(`${text === undefined ? 'Removed' : 'Saved'} ${key} in ${config.home.config}`);
  if (!isRead(path) && text !== undefined) warn(`hermes-tui does not read ${key}; Hermes Agent may.`);
}

export async function edit(): Promise<void> {
  const { root, config } = findHome();
  makePrivateFolder(root);
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { status } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', config], { stdio: 'inherit' });
  if (status !== 0) throw new UsageError(`The editor "${editor}" failed; set EDITOR to one that works.`);
  await loadConfig();
}

export async function loadConfig(): Promise<Config> {
  const config = unreadConfig();
  await config.refresh();
  return config;
}
