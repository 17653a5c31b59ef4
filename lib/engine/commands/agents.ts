import { columns } from '../../base/columns.js';
import { clipEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { Work } from '../agent/running-work.js';
import type { Session } from '../agent/session/session.js';
import type { CommandHandler } from './command.js';

const MAX_ENDED = 20;
const MAX_CELL = 90;

export const agents: CommandHandler<'agents'> = ({ session, caller }) => {
  const own = session.work.list().filter(({ kind }) => kind !== 'turn' && kind !== 'detached');
  const elsewhere = caller.engine.work
    .list()
    .filter(({ sessionId, endsWithSession }) => sessionId !== session.id && !endsWithSession);
  const rows = [...endedIn(session), ...own.map(rowOf)];
  return [
    table(rows) || 'No subagent or background process has run in this session.',
    elsewhere.length > 0 && `In other sessions\n${table(elsewhere.map(rowOf))}`,
  ]
    .filter(Boolean)
    .join('\n\n');
};

function rowOf({ kind, id, title, isDormant }: Work): string[] {
  const isNamed = ['process', 'card', 'cron', 'detached'].includes(kind);
  return [isDormant ? 'waiting' : 'running', isNamed ? `${kind} ${id}` : kind, title];
}

function endedIn({ feed, terminals }: Session): string[][] {
  const subagents = feed.transcript.flatMap((item) =>
    item.role === 'tool' && item.name === 'subagent' && item.state !== 'running'
      ? [[item.state, 'subagent', item.summary]]
      : [],
  );
  const processes = terminals.processes.filter(({ state }) => state === 'exited');
  return [
    ...subagents.slice(-MAX_ENDED),
    ...processes.map(({ state, id, command }) => [state, `process ${id}`, command]),
  ];
}

const table = (rows: string[][]) => columns(rows.map((row) => row.map((cell) => clipEnd(oneLine(cell), MAX_CELL))));
