import { findInSetting, mapSettings, withoutScheme } from '../../base/secrets/in-settings.js';
import { rememberSecret } from '../../base/secrets/redact.js';
import { DEFAULT_SETTINGS, type SettingKey, type Settings } from '../settings.js';

/** Also those of providers and servers that are not in use: a tool may read the file, and a server print its arguments. */
export function rememberSecretsIn(settings: Settings): void {
  for (const key of Object.keys(settings) as SettingKey[]) {
    if (settings[key] === DEFAULT_SETTINGS[key]) continue;
    mapSettings(settings[key], { names: key.split('.') }, (text, place) => {
      for (const { start, end, isGuess } of findInSetting(text, place))
        if (!isGuess) rememberSecret(withoutScheme(text.slice(start, end)));
      return text;
    });
  }
}
