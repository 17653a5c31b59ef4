import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import { clipMiddle } from '../../../base/clip.js';
import type { OfferedTool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import type { SessionWork } from '../../agent/running-work.js';
import type { TurnEnd } from '../../agent/conversation.js';

const MAX_TASKS = 50;
const MAX_REPORT_LENGTH = 20_000;

const Task = z.object({
  goal: z.string().min(1),
  context: z.string().nullish(),
  role: z.enum(['leaf', 'orchestrator']).nullish(),
  output_schema: z.unknown().optional(),
});
type Task = z.infer<typeof Task>;

const input = Task.partial()
  .extend({
    tasks: z.array(Task).max(MAX_TASKS).nullish(),
    action: z
      .literal('spawn', 'Subagents end before this call returns, so there are none to list, steer or stop.')
      .nullish(),
  })
  .refine(({ goal, tasks }) => goal || tasks?.length, 'Give a goal, or tasks.');

const TASK_FIELDS = { goal: { type: 'string' }, context: { type: 'string' } };

export const delegateTask = (work: SessionWork): OfferedTool<z.output<typeof input>> => ({
  name: 'delegate_task',
  toolset: 'delegation',
  description:
    'Hand self-contained work to subagents with your tools, and get back only their reports. Good for broad ' +
    'searches, and for independent `tasks`, which run side by side and must not edit the same files. They see none ' +
    'of this conversation, so put all that they need in `context`.',
  input,
  jsonSchema: {
    type: 'object',
    properties: {
      ...TASK_FIELDS,
      tasks: { type: 'array', items: { type: 'object', properties: TASK_FIELDS, required: ['goal'] } },
      role: { type: 'string', enum: ['leaf', 'orchestrator'] },
    },
  },
  // Each call that a subagent makes is judged by itself.
  readOnly: true,
  summarize: ({ goal, tasks }) => (tasks?.length ? tasks.map((task) => task.goal).join('; ') : (goal ?? '')),

  async prepare({ tasks, goal = '', ...shared }, context) {
    const all = tasks?.length ? tasks.map((task) => ({ ...shared, ...task })) : [{ ...shared, goal }];
    return { action: { kind: 'inspect' }, run: () => delegate(all, work, context) };
  },
});

async function delegate(
  tasks: Task[],
  work: SessionWork,
  { queueSubagent, settings, signal }: ToolContext,
): Promise<ToolResult> {
  const subagents = tasks.map(({ goal, context, role, output_schema }) => {
    const format = output_schema ? `Report as JSON that fits this schema: ${JSON.stringify(output_schema)}` : undefined;
    const assignment = {
      goal,
      context: [context, format].filter(Boolean).join('\n\n'),
      mayDelegate: role === 'orchestrator',
    };
    return { title: goal, subagent: queueSubagent(assignment) };
  });

  const ends: TurnEnd[] = [];
  const waiting = subagents.entries();
  const takeTurns = async () => {
    for (const [index, { title, subagent }] of waiting) {
      ends[index] = await work.run({ kind: 'subagent', title }, (stopped) => {
        const either = AbortSignal.any([signal, stopped]);
        setMaxListeners(0, either);
        return subagent.run(either);
      });
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(tasks.length, settings['delegation.max_concurrent_children']) }, takeTurns),
  );

  const finished = ends.filter(({ outcome }) => outcome === 'completed').length;
  return {
    text: ends.map((end, index) => (tasks.length > 1 ? `Task ${index + 1}:\n` : '') + reportOf(end)).join('\n\n'),
    display: `${finished} of ${tasks.length} finished`,
    brief: { tally: { unit: 'task', count: finished, of: tasks.length } },
    isError: finished === 0 || signal.aborted,
  };
}

function reportOf({ outcome, text, reason }: TurnEnd): string {
  const ending =
    outcome === 'completed'
      ? reason
      : `The subagent ${outcome === 'failed' ? 'failed' : 'was stopped'}, and may have left work half done. ${reason ?? ''}`;
  return [clipMiddle(text.trim(), MAX_REPORT_LENGTH), ending && `[${ending.trim()}]`].filter(Boolean).join('\n');
}
