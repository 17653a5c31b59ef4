// Why a request to a server failed, whichever SDK made it.
import { isRecord } from '../../../base/json.js';

const METHOD_NOT_FOUND = -32_601;
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const TOO_LARGE = 'It sent a message of over 32 MiB.';

/** The server answered with an error of the protocol. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** The request did not get through to the server's protocol. The message says what to do about it. */
export class Unreached extends Error {}

/** The server turned the request away unread, so it is safe to send again on a new connection. */
export class NotDelivered extends Unreached {}

export class HttpError extends Unreached {
  constructor(
    readonly status: number,
    /** Parsed, if it is JSON. */
    readonly body: unknown,
    message: string,
  ) {
    super(message);
  }
}

export class LoginNeeded extends Unreached {
  constructor(name: string, need = 'It needs you to log in') {
    super(`${need}: run "hermes-tui mcp login ${name}".`);
  }
}

/** The login holds, but does not cover this request. */
export class ScopeNeeded extends LoginNeeded {}

/** The server is there, but would not begin in this revision of the protocol. It may speak another. */
export class RevisionRefused extends Error {}

/** What servers answer to a session that they have forgotten, and to a revision that they do not speak. */
export const isTurnedAway = (error: unknown) => error instanceof HttpError && [400, 404].includes(error.status);

/** Some servers say so with an HTTP error status. */
export function isUnknownMethod(error: unknown): boolean {
  const said = error instanceof HttpError && isRecord(error.body) ? error.body.error : error;
  return isRecord(said) && said.code === METHOD_NOT_FOUND;
}

export function emptyIfUnknown(error: unknown): Record<string, unknown> {
  if (isUnknownMethod(error)) return {};
  throw error;
}
