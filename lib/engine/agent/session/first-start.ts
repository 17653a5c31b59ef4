import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Extension } from './extension.js';
import type { SessionScope } from './scope.js';

/** Says once, to somebody who is there, what was taken from an existing Hermes home and what was not. */
export class FirstStart implements Extension {
  private hasLooked = false;

  constructor(private readonly session: SessionScope) {}

  wake(): void {
    const { services, feed } = this.session;
    const { home } = services.config;
    if (this.hasLooked || !feed.isAttended || services.demoModel) return;
    this.hasLooked = true;
    const marker = join(home.own, 'first-start.json');
    if (existsSync(marker) || !existsSync(home.config)) return;
    import('./home-report.js')
      .then(({ reportHome }) => reportHome(this.session, marker))
      .catch((error: unknown) => services.debugLog('The report on the Hermes home failed', error));
  }
}
