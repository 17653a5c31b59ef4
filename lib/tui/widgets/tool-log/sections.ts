// What stays at the end of the tool log: servers in trouble, background processes, standing work and the to-do list.
import type { McpStatus, SessionInfo, Todo } from '../../../protocol/shapes.js';
import { oneLine } from '../../../base/sanitize.js';
import { clipRow, spread, type Row, type Span } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { Style } from '../../paint/theme.js';
import { processRows } from '../../views/call.js';
import { cardRows } from '../../views/work-cards.js';

const MAX_ENDED_PROCESSES = 2;
const MAX_SERVERS = 4;

const SERVER_LOOKS: Partial<Record<McpStatus['state'], [mark: string, words: string, style: Style]>> = {
  connecting: ['○', 'connecting', 'muted'],
  needs_login: ['?', 'needs login', 'warning'],
  failed: ['✗', 'failed', 'bad'],
};

const TODO_LOOKS: Record<Todo['status'], [mark: Span, style: Style]> = {
  pending: [['○ ', 'muted'], 'plain'],
  in_progress: [['● ', 'accent'], 'strong'],
  completed: [['✓ ', 'good'], 'muted'],
  cancelled: [['⊘ ', 'muted'], 'muted'],
};

export interface Section {
  id: 'mcp' | 'background' | 'work' | 'todos';
  rows: Row[];
}

function heading(title: string, note: string, width: number): Row {
  return spread([[title, 'heading']], note ? [[note, 'muted']] : [], width);
}

function serverRows({ mcp = [] }: SessionInfo, width: number): Row[] {
  const rows = mcp.flatMap(({ name, state }) => {
    const look = SERVER_LOOKS[state];
    if (!look) return [];
    const [mark, words, style] = look;
    return [
      spread(
        [
          [`${mark} `, style],
          [oneLine(name), 'plain'],
        ],
        [[words, style]],
        width,
      ),
    ];
  });
  const more: Row[] = rows.length > MAX_SERVERS ? [[[`… ${rows.length - MAX_SERVERS} more`, 'muted']]] : [];
  return rows.length > 0 ? [heading('MCP servers', '/mcp', width), ...rows.slice(0, MAX_SERVERS), ...more] : [];
}

function backgroundRows({ processes }: SessionInfo, width: number): Row[] {
  if (processes.length === 0) return [];
  const ended = processes.filter(({ state }) => state === 'exited').slice(-MAX_ENDED_PROCESSES);
  const running = processes.filter(({ state }) => state === 'running');
  const rows = [...ended, ...running].flatMap((process) => processRows(process, width));
  return [heading('Background', running.length > 0 ? '/stop' : '', width), ...rows];
}

export function todoRow(todo: Todo, todos: readonly Todo[]): [lead: Span, text: Span] {
  const depthOf = ({ parent }: Todo): number => {
    const above = parent === undefined ? undefined : todos.find(({ id }) => id === parent);
    return above ? depthOf(above) + 1 : 0;
  };
  const [[mark, markStyle], style] = TODO_LOOKS[todo.status];
  return [
    ['  '.repeat(depthOf(todo)) + mark, markStyle],
    [oneLine(todo.content), style],
  ];
}

/** A long list shows the part that is being worked on, and a finished one only its heading. */
function todoRows({ todos = [] }: SessionInfo, width: number, limit: number): Row[] {
  if (todos.length === 0) return [];
  const done = todos.filter(({ status }) => status === 'completed' || status === 'cancelled').length;
  const title = heading('To do', `${done} of ${todos.length} done`, width);
  if (done === todos.length) return [title];
  const active = todos.findIndex(({ status }) => status === 'in_progress');
  const next = active === -1 ? todos.findIndex(({ status }) => status === 'pending') : active;
  const first = Math.max(0, Math.min(next - 1, todos.length - limit));
  return [title, ...todos.slice(first, first + limit).map((todo) => clipRow(todoRow(todo, todos), width))];
}

export function standingSections({ session, size }: State, width: number): Section[] {
  if (!session) return [];
  const sections: Section[] = [
    { id: 'mcp', rows: serverRows(session.info, width) },
    { id: 'background', rows: backgroundRows(session.info, width) },
    { id: 'work', rows: cardRows(session.info, width) },
    { id: 'todos', rows: todoRows(session.info, width, Math.max(3, size.rows >> 2)) },
  ];
  return sections.filter(({ rows }) => rows.length > 0);
}
