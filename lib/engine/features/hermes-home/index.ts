import { join } from 'node:path';
import { existsSync } from 'node:fs';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

/** Says once, to somebody who is there, what was taken from an existing Hermes home and what was not. */
export function hermesHome({ services, feed, model, permissions, notify }: Session): Feature {
  const { config, debugLog, demoModel } = services;
  let hasLooked = false;
  return {
    wake() {
      if (hasLooked || !feed.isAttended || demoModel) return;
      hasLooked = true;
      const marker = join(config.home.own, 'first-start.json');
      if (existsSync(marker) || !existsSync(config.home.config)) return;
      import('./report.js')
        .then(({ reportHome }) => reportHome({ config, model, mode: permissions.mode, notify }, marker))
        .catch((error: unknown) => debugLog('The report on the Hermes home failed', error));
    },
  };
}
