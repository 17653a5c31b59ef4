import { isDeepStrictEqual } from 'node:util';
import { columns } from '../../base/columns.js';
import { redact } from '../../base/secrets/redact.js';
import type { Config } from '../config.js';
import { DEFAULT_SETTINGS, type SettingKey } from '../settings.js';

const SECRET_FIELD = /(^|\.)(api_?key|client_secret|env|(default_|extra_)?headers)$/i;

/** Every setting in force, with secrets hidden. */
export function describeSettings({ settings, home }: Config): string {
  const rows = (Object.keys(DEFAULT_SETTINGS) as SettingKey[]).map((key) => [
    `${isDeepStrictEqual(settings[key], DEFAULT_SETTINGS[key]) ? ' ' : '*'} ${key}`,
    showValue(key, settings[key]),
  ]);
  return `${home.config} (* differs from the default)\n${columns(rows)}`;
}

export function showValue(key: string, value: unknown): string {
  const hide = (name: string, inner: unknown) =>
    SECRET_FIELD.test(name) && inner && Object.keys(inner).length > 0 ? '[redacted]' : inner;
  const shown = hide(key, value);
  return redact(typeof shown === 'string' ? shown : (JSON.stringify(shown, hide) ?? '(not set)'));
}
