import { columns } from '../../../../base/columns.js';
import { type Blueprint, BLUEPRINTS, describeSlot, fillBlueprint, findBlueprint } from '../blueprints.js';
import { addJob } from '../verbs.js';
import type { CommandHandler } from '../../../commands/command.js';
import { jobsFor } from './cron.js';

export const blueprint: CommandHandler<'blueprint'> = async ({ args: { name, slots: assignments = [] }, session }) => {
  if (!name) {
    const rows = BLUEPRINTS.flatMap((each) => [
      [each.name, each.summary],
      [
        '',
        Object.entries(each.slots)
          .map(([slot, { fallback = '…' }]) => `${slot}=${fallback}`)
          .join('  '),
      ],
    ]);
    return `${columns(rows)}\n\n/blueprint NAME asks for each slot; /blueprint morning-brief time=08:30 schedules it at once.`;
  }
  const found = findBlueprint(name);
  if (assignments.length > 0) {
    const jobs = jobsFor(session);
    return addJob(jobs, () => jobs.create(fillBlueprint(found, assignments)));
  }
  if (!session.tools.enabled.some(({ toolset }) => toolset === 'cronjob'))
    return `The cronjob toolset is off, so give the slots yourself: /blueprint ${found.name} slot=value\n${slotsOf(found)}`;
  return { type: 'send', message: interview(found), display: `/blueprint ${found.name}` };
};

function slotsOf({ slots }: Blueprint): string {
  return columns(
    Object.entries(slots).map(([name, slot]) => [name, describeSlot(slot)]),
    '  ',
  );
}

function interview(found: Blueprint): string {
  return [
    `Set up the scheduled job "${found.title}" for me. Ask me for each of these slots, offering its default:`,
    slotsOf(found),
    'Then put my answers in place of the braces, and create the job with cronjob_manage, which tool_search loads.',
    `name: ${found.title}\nschedule: ${found.schedule}\nprompt: ${found.prompt}`,
  ].join('\n\n');
}
