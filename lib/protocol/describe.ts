// What the engine and its clients both put into words.
import { columns } from '../base/columns.js';
import type { Result } from './methods.js';
import type { AttachmentLabel } from './shapes.js';

export function describeEngine({
  kind,
  pid,
  socket,
  draining,
  connections,
  sessions,
  work = [],
}: Result<'gateway.status'>): string {
  const name = kind === 'gateway' ? 'Gateway' : 'Private engine';
  const heading = `${name}, process ${pid}${draining ? ', draining' : ''}, ${connections} connected, at ${socket ?? 'no socket'}`;
  const besideTurn = (id: string) => [
    ...new Set(work.flatMap(({ session_id, kind }) => (session_id === id && kind !== 'detached' ? kind : []))),
  ];
  const rows = sessions.map(({ session_id, running, waiting, viewers, cwd, title }) => [
    session_id,
    waiting ? 'waiting for you' : running ? 'working' : besideTurn(session_id).join(', ') || 'idle',
    `${viewers} attached`,
    cwd,
    title,
  ]);
  return `${heading}\n${columns(rows, '  ') || '  No sessions.'}`;
}

/** A user's message as the transcript shows it. */
export function withMarkers(text: string, attachments: readonly Pick<AttachmentLabel, 'kind' | 'name'>[] = []): string {
  return attachments.reduce((all, { kind, name }) => `${all}\n[${kind}: ${name}]`, text);
}
