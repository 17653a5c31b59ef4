import * as z from 'zod';
import { clipEnd } from '../../../base/clip.js';
import type { SubagentDefinition } from '../../project/subagent-files.js';
import type { Assignment, OfferedTool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import type { TurnEnd } from '../../agent/conversation.js';
import { type Member, reportOf, type Roster } from './roster.js';

const MAX_TASKS = 50;
const MAX_INDEX_LENGTH = 4000;
const SHORTEST_DESCRIPTION = 60;

interface Delegation {
  roster: Roster;
  definitions: SubagentDefinition[];
  define: (definition: SubagentDefinition) => Promise<Assignment['defined']>;
}

const Task = z.object({
  goal: z.string().min(1),
  context: z.string().nullish(),
  agent: z.string().nullish(),
  role: z.enum(['leaf', 'orchestrator']).nullish(),
  output_schema: z.unknown().optional(),
});
type Task = z.infer<typeof Task>;

const input = Task.partial()
  .extend({
    tasks: z.array(Task).max(MAX_TASKS).nullish(),
    action: z.enum(['spawn', 'list', 'steer', 'stop']).nullish(),
    background: z.boolean().nullish(),
    subagent_id: z.string().nullish(),
    message: z.string().nullish(),
  })
  .refine(({ action, subagent_id }) => subagent_id || (action !== 'steer' && action !== 'stop'), 'Give a subagent_id.')
  .refine(
    ({ action, goal, message, tasks, subagent_id }) =>
      action === 'list' || action === 'stop' || goal || message || (tasks?.length && !subagent_id),
    'Give a goal, or tasks.',
  );
type Input = z.output<typeof input>;

const taskFields = ({ definitions }: Delegation) => ({
  goal: { type: 'string' },
  context: { type: 'string' },
  ...(definitions.length > 0 && { agent: { type: 'string' } }),
});

function indexOf({ definitions }: Delegation): string {
  if (definitions.length === 0) return '';
  const share = Math.max(SHORTEST_DESCRIPTION, Math.floor(MAX_INDEX_LENGTH / definitions.length));
  const lines = definitions.map(({ name, description }) => `${name}: ${clipEnd(description, share)}`);
  return clipEnd(` Where one of these fits, name it in \`agent\`:\n${lines.join('\n')}`, 2 * MAX_INDEX_LENGTH);
}

export const delegateTask = (delegation: Delegation): OfferedTool<Input> => ({
  name: 'delegate_task',
  toolset: 'delegation',
  description:
    'Hand self-contained work to subagents with your tools, and get back only their reports. Good for broad ' +
    'searches, and for independent `tasks`, which run side by side and must not edit the same files. They see none ' +
    'of this conversation, so put all that they need in `context`. With subagent_id, goal is a further message to that one.' +
    indexOf(delegation),
  input,
  jsonSchema: {
    type: 'object',
    properties: {
      ...taskFields(delegation),
      tasks: { type: 'array', items: { type: 'object', properties: taskFields(delegation), required: ['goal'] } },
      role: { type: 'string', enum: ['leaf', 'orchestrator'] },
      background: { type: 'boolean' },
      subagent_id: { type: 'string' },
      action: { type: 'string', enum: ['spawn', 'list', 'stop'] },
    },
  },
  // Each call that a subagent makes is judged by itself.
  readOnly: true,
  summarize: ({ goal, tasks, message, action }) =>
    tasks?.length ? tasks.map((task) => task.goal).join('; ') : (goal ?? message ?? action ?? ''),

  prepare: async (given, context) => ({ action: { kind: 'inspect' }, run: () => perform(given, delegation, context) }),
});

function assignmentOf({ goal, context, role, output_schema }: Task): Assignment {
  const format = output_schema ? `Report as JSON that fits this schema: ${JSON.stringify(output_schema)}` : undefined;
  return { goal, context: [context, format].filter(Boolean).join('\n\n'), mayDelegate: role === 'orchestrator' };
}

async function definitionFor({ agent }: Task, { definitions, define }: Delegation): Promise<Assignment['defined']> {
  const definition = definitions.find(({ name }) => name === agent);
  if (definition) return define(definition);
  // Claude Code's name for a subagent without a definition.
  if (!agent || agent === 'general-purpose') return undefined;
  const names = definitions.map(({ name }) => name).join(', ');
  throw new Error(
    `Nothing was started: no agent is called "${agent}". Leave it out${names && `, or name one of: ${names}`}.`,
  );
}

async function perform(given: Input, delegation: Delegation, context: ToolContext): Promise<ToolResult> {
  const { roster } = delegation;
  const { action, subagent_id, message, background, tasks, goal = message ?? '', ...shared } = given;
  if (action === 'list') return { text: roster.describe() || 'There are no subagents.' };
  const earlier = subagent_id ? roster.get(subagent_id) : undefined;
  if (earlier && action === 'stop') {
    earlier.work?.stop();
    await earlier.work?.ended;
    return { text: `${earlier.id} is not running.` };
  }
  if (earlier?.state === 'running') {
    earlier.subagent.steer(goal);
    return { text: `${earlier.id} is running, and hears of this at its next step.` };
  }

  const all =
    tasks?.length && !earlier
      ? tasks.map((task) => ({ ...shared, ...task, agent: task.agent ?? shared.agent }))
      : [{ ...shared, goal }];
  // A subagent's own conversation would be over before the reports came.
  const isBackground = Boolean(background) && !context.isSubagent;
  const most = context.settings['delegation.max_concurrent_children'];
  if (isBackground && roster.tasksRunning + all.length > most)
    throw new Error(`Nothing was started: ${most} tasks may run in the background, and ${roster.tasksRunning} do.`);
  const defined = earlier ? [earlier.defined] : await Promise.all(all.map((task) => definitionFor(task, delegation)));
  const members = all.map((task, index) => {
    const assignment = {
      ...assignmentOf(task),
      isBackground,
      history: earlier?.subagent.history,
      defined: defined[index],
    };
    return roster.add(assignment, context.queueSubagent(assignment), earlier?.id);
  });
  if (!isBackground) return seeThrough(members, roster, most, context.signal);
  for (const member of members) roster.runInBackground(member);
  const started = `Started in the background: ${members.map(({ id }) => id).join(', ')}.`;
  return { text: `${started} Each report comes to you by itself, even after you end your turn.`, display: started };
}

async function seeThrough(members: Member[], roster: Roster, atOnce: number, signal: AbortSignal): Promise<ToolResult> {
  const ends: { member: Member; end: TurnEnd }[] = [];
  const waiting = members.entries();
  const takeTurns = async () => {
    for (const [index, member] of waiting) ends[index] = { member, end: await roster.run(member, signal) };
  };
  await Promise.all(Array.from({ length: Math.min(members.length, atOnce) }, takeTurns));

  const finished = ends.filter(({ end }) => end.outcome === 'completed').length;
  const heading = (index: number) => (members.length > 1 ? `Task ${index + 1}:\n` : '');
  return {
    text: ends.map(({ member, end }, index) => heading(index) + reportOf(member, end)).join('\n\n'),
    display: `${finished} of ${members.length} finished`,
    brief: { tally: { unit: 'task', count: finished, of: members.length } },
    isError: finished === 0 || signal.aborted,
  };
}
