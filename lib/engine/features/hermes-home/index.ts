import { join } from 'node:path';
import { existsSync } from 'node:fs';
import { abortable } from '../../../base/waiting.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

/**
 * Says once, to somebody who is there, what was taken from an existing Hermes home and what was not.
 * In a copy of one of Hermes's sessions, it says if the original has gone on.
 */
export function hermesHome({ services, log, feed, model, permissions, notify }: Session): Feature {
  const { config, debugLog, demoModel } = services;
  let hasLooked = false;
  let comparing: Promise<void> | undefined;
  return {
    beforeLastWord: (signal) => comparing && abortable(comparing, signal),
    wake() {
      const original = log.header.hermes;
      if (original) {
        comparing ??= import('./original.js')
          .then(({ compareWithOriginal }) => compareWithOriginal(config.home, original, notify))
          .catch((error: unknown) => debugLog("Cannot compare a session with Hermes's", error));
      }
      if (hasLooked || !feed.isAttended || demoModel) return;
      hasLooked = true;
      const marker = join(config.home.own, 'first-start.json');
      if (existsSync(marker) || ![config.home.config, config.home.hermesSessions].some(existsSync)) return;
      import('./report.js')
        .then(({ reportHome }) => reportHome({ config, model, mode: permissions.mode, notify }, marker))
        .catch((error: unknown) => debugLog('The report on the Hermes home failed', error));
    },
  };
}
