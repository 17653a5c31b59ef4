import * as z from 'zod';
import { Todo } from '../../../protocol/values.js';
import { oneLine } from '../../../base/sanitize.js';
import { lastEntry } from '../../agent/conversation.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { Entry } from '../../store/sessions/records.js';
import { lenientObject, list, object, TEXT } from '../../tools/input.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

const MAX_ITEMS = 100;
const REMINDER =
  'Nobody will follow up this turn, and your list has open tasks. Do them, or say why not. Then give your whole final answer.';
const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]', cancelled: '[-]' };

const id = z.union([z.string().max(40), z.number().transform(String)]);
const change = lenientObject({
  id: id.pipe(z.string().min(1)),
  content: z.string().max(500).optional(),
  status: Todo.shape.status.optional(),
  parent: id.optional(),
});
const input = lenientObject({ todos: z.array(change).optional(), merge: z.boolean().optional() });

const todoList = (log: SessionLog, onChange: () => void): OfferedTool<z.output<typeof input>> => ({
  name: 'todo_list',
  toolset: 'todo',
  aliases: ['todo'],
  description:
    'Your task list, which the user sees. Use it for work of 3+ steps and keep it current. ' +
    'todos replaces it, or with merge updates by id. No arguments reads it.',
  input,
  jsonSchema: object({
    todos: list(object({ id: TEXT, content: TEXT, status: { enum: Todo.shape.status.options }, parent: TEXT }, 'id')),
    merge: { type: 'boolean' },
  }),
  readOnly: false,
  summarize: ({ todos }) => (todos ? `update ${todos.length}` : 'read'),

  prepare: async ({ todos: changes, merge }) => ({
    action: { kind: 'inspect' },
    async run() {
      let todos = lastEntry(log.branch, 'todos')?.todos ?? [];
      if (changes) {
        todos = applied(changes, merge ? todos : []);
        log.append({ type: 'todos', todos });
        onChange();
      }
      return { text: describeTodos(todos) || 'The list is empty.' };
    },
  }),
});

/** The model's task list. Viewers are told of it, and the model again after a compaction. */
export function todos({ log, turns, publishState }: Session): Feature {
  const tools = [todoList(log, publishState)];
  let seen: { branch: Entry[]; length: number; todos: Todo[] } | undefined;

  /** It is asked often, so it looks only at the entries that are new. */
  function current(): Todo[] {
    const { branch } = log;
    // Taking entries back makes a new array.
    const known = seen?.branch === branch ? seen : { length: 0, todos: [] };
    seen = {
      branch,
      length: branch.length,
      todos: lastEntry(branch.slice(known.length), 'todos')?.todos ?? known.todos,
    };
    return seen.todos;
  }

  let remindedIn: string | undefined;

  return {
    beforeLastWord(_, { admission_id }) {
      const isOpen = ({ status }: Todo) => status === 'pending' || status === 'in_progress';
      if (remindedIn === admission_id || !current().some(isOpen)) return;
      remindedIn = admission_id;
      turns.report(`[${REMINDER}\n${describeTodos(current())}]`, 'Open tasks');
    },
    tools: () => tools,
    info: () => ({ todos: current() }),
    restate: () => (current().length > 0 ? [`[Your task list stands as follows.\n${describeTodos(current())}]`] : []),
  };
}

function describeTodos(todos: Todo[], parent?: string, indent = ''): string {
  return todos
    .filter((todo) => todo.parent === parent)
    .flatMap(({ id, content, status }) => [
      `${indent}${MARKS[status]} ${id}. ${content}`,
      describeTodos(todos, id, `${indent}  `),
    ])
    .filter(Boolean)
    .join('\n');
}

function applied(changes: z.output<typeof change>[], before: Todo[]): Todo[] {
  const fail = (problem: string) => new Error(`The list is unchanged: ${problem}.`);
  if (new Set(changes.map(({ id }) => id)).size < changes.length) throw fail('two items have the same id');
  const items = new Map(before.map((todo) => [todo.id, todo]));
  for (const { id, ...given } of changes) {
    const old = items.get(id);
    const content = oneLine(given.content ?? '') || old?.content;
    if (!content) throw fail(`item "${id}" needs content; to update items by id, set merge`);
    const parent = given.parent || old?.parent;
    items.set(id, { id, content, status: given.status ?? old?.status ?? 'pending', ...(parent && { parent }) });
  }
  if (items.size > MAX_ITEMS) throw fail(`it holds ${MAX_ITEMS} items at most`);
  for (const todo of items.values()) {
    for (let { parent } = todo, depth = 0; parent; parent = items.get(parent)?.parent) {
      if (!items.has(parent)) throw fail(`there is no item "${parent}" to be a parent`);
      if (++depth > items.size) throw fail(`the parents of item "${todo.id}" go round in a circle`);
    }
  }
  return [...items.values()];
}
