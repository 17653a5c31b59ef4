import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../base/json.js';
import { replaced } from '../../base/secrets/found.js';
import { findInSetting, mapSettings, VARIABLES_SECTION } from '../../base/secrets/in-settings.js';
import { isSecretField } from '../../base/secrets/names.js';
import { columns } from '../../base/columns.js';
import { redact, REDACTED } from '../../base/secrets/redact.js';
import type { Config } from '../config.js';
import { DEFAULT_SETTINGS, type SettingKey } from '../settings.js';

/** Every setting in force, with secrets hidden. */
export function describeSettings({ settings, home }: Config): string {
  const rows = (Object.keys(DEFAULT_SETTINGS) as SettingKey[]).map((key) => [
    `${isDeepStrictEqual(settings[key], DEFAULT_SETTINGS[key]) ? ' ' : '*'} ${key}`,
    showValue(key, settings[key]),
  ]);
  return `${home.config} (* differs from the default)\n${columns(rows)}`;
}

export function showValue(key: string, value: unknown): string {
  const hide = (name: string, inner: unknown) => (isHidden(name, inner) ? REDACTED : inner);
  const shown = mapSettings(hide(key, value), { names: key.split('.') }, (text, place) =>
    replaced(text, findInSetting(text, place), REDACTED),
  );
  return redact(typeof shown === 'string' ? shown : (JSON.stringify(shown, hide) ?? '(not set)'));
}

function isHidden(name: string, value: unknown): boolean {
  if (!value || Object.keys(value).length === 0) return false;
  return VARIABLES_SECTION.test(name) || (!isRecord(value) && isSecretField(name));
}
