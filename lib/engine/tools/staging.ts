import type { SessionScope } from '../agent/session/scope.js';
import { StagedWrites } from '../store/staged-writes.js';

export function stagedWritesOf(session: SessionScope): StagedWrites {
  return new StagedWrites(session.services.config.home, (message) => session.notify('warning', message));
}
