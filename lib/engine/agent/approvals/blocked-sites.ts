import { ConfigError } from '../../../config/config-error.js';
import type { Settings } from '../../../config/settings.js';
import { parseHostPattern } from '../../policy/hosts.js';
import { parseRule, type Rule } from '../../policy/rules.js';

const KEY = 'security.website_blocklist.domains';

/** Hermes Agent's blocklist as deny rules. There, a whole address or a `www.` name stands for its site. */
export function blockedSites(settings: Settings, path: string): Rule[] {
  if (!settings['security.website_blocklist.enabled']) return [];
  return settings[KEY].flatMap((entry) => {
    const host = entry.trim().replace(/^(\w+:\/\/)?(www\.)?|\/.*/gi, '');
    if (!host || host.startsWith('#')) return [];
    if (!parseHostPattern(host))
      throw new ConfigError(
        path,
        undefined,
        `${KEY}: "${entry}" is no host; write one such as example.com or *.example.com.`,
      );
    return parseRule(`fetch(${host})`, 'deny', 'config: security.website_blocklist');
  });
}
