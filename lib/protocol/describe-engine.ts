import { columns } from '../base/columns.js';
import type { Result } from './methods.js';

export function describeEngine({
  kind,
  pid,
  socket,
  draining,
  connections,
  sessions,
}: Result<'gateway.status'>): string {
  const name = kind === 'gateway' ? 'Gateway' : 'Private engine';
  const heading = `${name}, process ${pid}${draining ? ', draining' : ''}, ${connections} connected, at ${socket ?? 'no socket'}`;
  const rows = sessions.map(({ session_id, running, waiting, viewers, cwd, title }) => [
    session_id,
    waiting ? 'waiting for you' : running ? 'working' : 'idle',
    `${viewers} attached`,
    cwd,
    title,
  ]);
  return `${heading}\n${columns(rows, '  ') || '  No sessions.'}`;
}
