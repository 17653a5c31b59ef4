// What stays at the end of the tool log: servers in trouble, background processes, standing work and the to-do list.
import type { McpStatus, ProcessInfo, SessionInfo, Todo } from '../../../protocol/shapes.js';
import { clipEnd, tail } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { List } from '../../paint/list.js';
import { cachedByWidth, clipRow, joinRows, spread, type Row, type Span } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { Style } from '../../paint/theme.js';
import type { Line } from '../../state/widgets.js';
import { BESIDE_PREVIEW, stepInHint } from '../../views/call-preview.js';
import { STATES, WAITING, type Look } from '../../views/call.js';
import { lineOf, plainLines, sections } from '../../views/documents.js';
import { cardMarks, cardRows, cardText } from '../../views/work-cards.js';

const MAX_ENDED_PROCESSES = 2;
const MAX_SERVERS = 4;
const MAX_CHARACTERS = 1000;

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

function processLook({ state, awaiting_input, exit_code }: ProcessInfo): Look {
  if (state === 'running') return awaiting_input ? WAITING : STATES.running;
  if (exit_code === undefined) return { ...STATES.cancelled, word: 'stopped' };
  return { ...STATES[exit_code === 0 ? 'succeeded' : 'failed'], word: `exit ${exit_code}` };
}

const processRows = cachedByWidth((process: ProcessInfo, width): Row[] => {
  const { mark, word, style } = processLook(process);
  const name: Row = [
    [`${mark} `, style],
    [clipEnd(oneLine(process.command), MAX_CHARACTERS), 'plain'],
  ];
  const first = spread(name, [[word, style]], width);
  if (process.state === 'exited') return [first];
  const lastLine = oneLine(tail(process.output, MAX_CHARACTERS).trimEnd().split('\n').at(-1) ?? '');
  return [
    first,
    ...(lastLine ? [clipRow([BESIDE_PREVIEW, [lastLine, 'muted']], width)] : []),
    ...(process.awaiting_input ? [stepInHint()] : []),
  ];
});

function backgroundRows({ processes }: SessionInfo, width: number): Row[] {
  if (processes.length === 0) return [];
  const ended = processes.filter(({ state }) => state === 'exited').slice(-MAX_ENDED_PROCESSES);
  const running = processes.filter(({ state }) => state === 'running');
  const rows = [...ended, ...running].flatMap((process) => processRows(process, width));
  return [heading('Background', running.length > 0 ? '/stop' : '', width), ...rows];
}

function todoRow(todo: Todo, todos: readonly Todo[]): [lead: Span, text: Span] {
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

function countDone(todos: readonly Todo[]): number {
  return todos.filter(({ status }) => status === 'completed' || status === 'cancelled').length;
}

/** A long list shows the part that is being worked on, and a finished one only its heading. */
function todoRows({ todos = [] }: SessionInfo, width: number, limit: number): Row[] {
  if (todos.length === 0) return [];
  const done = countDone(todos);
  const title = heading('To do', `${done} of ${todos.length} done`, width);
  if (done === todos.length) return [title];
  const active = todos.findIndex(({ status }) => status === 'in_progress');
  const next = active === -1 ? todos.findIndex(({ status }) => status === 'pending') : active;
  const first = Math.max(0, Math.min(next - 1, todos.length - limit));
  return [title, ...todos.slice(first, first + limit).map((todo) => clipRow(todoRow(todo, todos), width))];
}

export function standingSections({ session, size }: State, width: number): Section[] {
  if (!session) return [];
  const all: Section[] = [
    { id: 'mcp', rows: serverRows(session.info, width) },
    { id: 'background', rows: backgroundRows(session.info, width) },
    { id: 'work', rows: cardRows(session.info, width) },
    { id: 'todos', rows: todoRows(session.info, width, Math.max(3, size.rows >> 2)) },
  ];
  return all.filter(({ rows }) => rows.length > 0);
}

/** For the status bar, while the log is out of sight. */
export function standingMarks({ session }: State): Row {
  if (!session) return [];
  const { mcp = [], processes, todos = [] } = session.info;
  const trouble = mcp.find(({ state }) => state === 'failed' || state === 'needs_login');
  const [mark, , style = 'plain'] = (trouble && SERVER_LOOKS[trouble.state]) ?? [];
  const running = processes.filter(({ state }) => state === 'running').length;
  const done = countDone(todos);
  const marks: Row[] = [
    mark ? [[`${mark} MCP`, style]] : [],
    running > 0 ? [[`● ${running} bg`, 'accent']] : [],
    cardMarks(session.info),
    done < todos.length ? [[`${done}/${todos.length} done`, 'muted']] : [],
  ];
  return joinRows(marks, ' ');
}

export function sectionPage({ session }: State, id: Section['id']): [title: string, lines: List<Line>] {
  const { todos = [], mcp = [], processes = [], standing = [] } = session?.info ?? {};
  switch (id) {
    case 'todos':
      return ['To do', todos.map((todo) => todoRow(todo, todos)).map(([lead, text]) => lineOf([text], [lead]))];
    case 'work':
      return ['Standing work', sections(standing.map((card) => [card.kind, plainLines(cardText(card))]))];
    case 'mcp':
      return [
        'MCP servers',
        plainLines(mcp.map(({ name, state }) => `${name}: ${state.replace('_', ' ')}`).join('\n')),
      ];
    case 'background':
      return [
        'Background',
        sections(processes.map(({ id: name, command, output }) => [name, plainLines(`$ ${command}\n${output}`)])),
      ];
  }
}
