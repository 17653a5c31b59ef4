import type { Config } from '../../../config/config.js';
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
