import type { Config } from '../../config/config.js';
import type { Entry } from './entry.js';
import type { ServerLog } from './server-log.js';

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const TOO_LARGE = 'It sent a message of over 32 MiB.';

/** All that it takes to reach one server. */
export interface Site {
  name: string;
  entry: Entry;
  config: Config;
  workspace: string;
  log: ServerLog;
}

export class LoginNeeded extends Error {
  constructor(name: string) {
    super(`It needs you to log in: run "hermes-tui mcp login ${name}".`);
  }
}

/** The server turned the request away unread, so it is safe to send again on a new connection. */
export class NotDelivered extends Error {}
