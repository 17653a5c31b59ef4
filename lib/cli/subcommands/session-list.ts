import { findHome } from '../../config/home.js';
import { listSessions } from '../../engine/store/sessions/archive.js';
import { columns } from '../../base/columns.js';
import { toInertJson } from '../../base/json.js';
import { localTime } from '../../base/time.js';
import { print } from '../output.js';

export function list({ limit, json }: { limit?: number; json?: boolean }): void {
  const sessions = listSessions(findHome().sessions, limit);
  const rows = sessions.map(({ session_id, active_at, cwd, title }) => [session_id, localTime(active_at), cwd, title]);
  print(json ? toInertJson(sessions) : columns(rows) || 'No session is stored yet.');
}
