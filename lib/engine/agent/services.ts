import type { Config } from '../../config/config.js';
import type { Log } from '../../config/log.js';
import type { Model } from '../models/model.js';

/** What the wiring hands to every session. */
export interface Services {
  config: Config;
  debugLog: Log;
  /** Stands in for the configured provider. */
  demoModel?: Model;
}
