// What a run gives a session that is open already, and when that ends.
import { isDeepStrictEqual } from 'node:util';
import type { Layer } from '../../config/overrides.js';
import { RequestError } from '../../protocol/errors.js';
import type { Session } from '../agent/session/session.js';

/** The settings by which a session's workspace was opened. */
const SAYS_WHERE = /^terminal\.(backend|cwd|ssh_|container_|docker_)/;

export function withOverrides(session: Session, layers: readonly Layer[]): Session {
  const { overrides, settings } = session.services.config;
  expireOverrides(session);
  for (const layer of layers) {
    const given = layer.read(layer.changes);
    const moved = layer.changes.find(
      ({ key }) => SAYS_WHERE.test(key) && !isDeepStrictEqual(given[key], settings[key]),
    );
    if (moved)
      throw new RequestError('invalid_params', `That session is open, so its ${moved.key} stays.`, 'overrides');
    if (overrides.add(layer) && layer.mode) session.permissions.hasChosenMode = false;
    session.publishState();
  }
  return session;
}

/** Work that a run has left behind ends under the same rules. */
export function expireOverrides(session: Session): boolean {
  const { overrides } = session.services.config;
  const hasExpired = overrides.layers.length > 0 && session.workAhead.length === 0 && overrides.expire();
  if (hasExpired && session.feed.hasAttendant)
    session.notify('info', 'The run that gave this session options of its own has ended, and they no longer hold.');
  if (hasExpired) session.publishState();
  return hasExpired;
}
