// What lets a client work with an engine of another release, or tell the user why it cannot.
import { UsageError } from '../base/errors.js';
import type { EventType } from '../protocol/events.js';
import type { Result } from '../protocol/methods.js';
import { PROTOCOL_VERSION } from '../protocol/framing.js';

/** Where an engine runs that may be of another release. */
export type Whereabouts = { host: string } | { socket: string } | 'restarted';

export class VersionMismatch extends UsageError {}

// The schemas cannot say this, since a client does not load zod.
const KNOWN_EVENTS: Record<EventType, 1> = {
  'message.start': 1,
  'message.delta': 1,
  'reasoning.delta': 1,
  'message.discard': 1,
  'message.complete': 1,
  'tool.start': 1,
  'tool.update': 1,
  'tool.complete': 1,
  notice: 1,
  'prompt.returned': 1,
  'approval.request': 1,
  'approval.settled': 1,
  'clarify.request': 1,
  'clarify.settled': 1,
  'session.info': 1,
  'session.replay_gap': 1,
};

export const isKnownEvent = (type: string) => Object.hasOwn(KNOWN_EVENTS, type);

export function mismatchWith(status: Result<'gateway.status'>, where: Whereabouts): VersionMismatch | undefined {
  const { version, protocol_version: theirs = 1, kind, pid } = status;
  if (theirs === PROTOCOL_VERSION) return undefined;
  const isRemote = where !== 'restarted' && 'host' in where;
  const place = where === 'restarted' ? 'that is now installed' : isRemote ? `on ${where.host}` : `at ${where.socket}`;
  const restart = kind === 'gateway' ? 'restart its gateway' : `end that engine (process ${pid})`;
  let fix = `${isRemote ? `Upgrade hermes-tui on ${where.host}, and` : 'When its work is done,'} ${restart}.`;
  if (theirs > PROTOCOL_VERSION) fix = 'Upgrade hermes-tui here, and start it again.';
  if (where === 'restarted') fix = 'Start hermes-tui again; -c resumes the session.';
  return new VersionMismatch(
    `The engine ${place} is hermes-tui ${version}, which speaks protocol ${theirs}; ` +
      `this is hermes-tui ${PACKAGE_VERSION}, which speaks protocol ${PROTOCOL_VERSION}. ${fix}`,
  );
}
