import type { Layer } from '../../config/overrides.js';
import { RequestError } from '../../protocol/errors.js';
import type { Params } from '../../protocol/methods.js';
import { addFolder } from '../agent/session/added-folders.js';
import type { Session } from '../agent/session/session.js';
import { faultInToolsets } from '../agent/toolbox/toolsets.js';
import type { Peer } from './peer.js';
import type { Given } from './read-overrides.js';

/** How much of a transcript is shown beside the list of sessions. */
export const TAIL_ITEMS = 100;

/** These are needed before the session is built, since settings say where it works. */
export async function overridesIn(given: Given, peer: Peer): Promise<Layer[]> {
  if (!given.overrides && Object.keys(given.mcp_servers ?? {}).length === 0) return [];
  return [await (await import('./read-overrides.js')).readOverrides(given, peer, peer.host.services.config)];
}

/** The other options that a session is created, resumed or started with. */
export function applyOptions(
  session: Session,
  options: Params<'session.create' | 'session.resume'>,
  workspace = session.log.header.cwd,
): void {
  const {
    toolsets,
    skills,
    yolo,
    add_dirs = [],
    accept_hooks,
    ignore_rules,
    safe_mode,
    checkpoints,
    ...flags
  } = options;
  const fault = toolsets && faultInToolsets(toolsets, session.tools.all(), session.services.config.settings, workspace);
  if (fault) throw new RequestError('invalid_params', fault, 'toolsets');
  session.model.applyFlags(flags);
  if (toolsets) session.log.append({ type: 'toolsets', names: toolsets });
  if (skills) session.log.append({ type: 'skills', names: skills });
  for (const folder of add_dirs) addFolder(session, folder);
  if (yolo) session.permissions.ownBypass = 'flag';
  if (accept_hooks) session.permissions.acceptsHooks = true;
  if (ignore_rules || safe_mode) session.permissions.ignoresRules = true;
  if (checkpoints) session.permissions.wantsCheckpoints = true;
  if (safe_mode) session.permissions.isSafeMode = true;
}
