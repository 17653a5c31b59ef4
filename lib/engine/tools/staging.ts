import type { SessionScope } from '../agent/scope.js';
import { StagedWrites } from '../knowledge/staged-writes.js';

export function stagedWritesOf(session: SessionScope): StagedWrites {
  return new StagedWrites(session.services.config.home, (message) => session.notify('warning', message));
}
