import { type Setting, SETTINGS } from '../settings.js';
import { yamlValue } from '../yaml.js';

const READ = Object.entries<Setting>(SETTINGS).flatMap(([key, { aliases = [] }]) => [key, ...aliases]);

/** True for a setting, for a section that holds one, and for what lies inside one. */
export function isRead(key: string): boolean {
  return READ.some((read) => `${read}.`.startsWith(`${key}.`) || (read !== 'model' && key.startsWith(`${read}.`)));
}

/** The keys of a valid `config.yaml` that mean nothing here. A section of which nothing is read counts as one. */
export function ignoredKeys(yamlText: string): string[] {
  return ignoredIn(yamlValue(yamlText), '');
}

function ignoredIn(section: unknown, prefix: string): string[] {
  if (!(section instanceof Object)) return [];
  return Object.entries(section).flatMap(([name, value]) => {
    const key = prefix + name;
    if (READ.some((read) => read.startsWith(`${key}.`))) return ignoredIn(value, `${key}.`);
    return READ.includes(key) || name.startsWith('_') ? [] : [key];
  });
}
