import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { badArguments } from '../../../../protocol/errors.js';
import { splitLikeShell } from '../../../../base/shell-words.js';
import { messageOf } from '../../../../base/errors.js';
import type { Session } from '../../../agent/session/session.js';
import { cronStatus, listJobs, showJob } from '../describe.js';
import { type JobChanges, Jobs } from '../jobs.js';
import { parseSchedule } from '../schedule.js';
import { addJob, changeJob, startJob } from '../verbs.js';
import type { CommandHandler } from '../../../commands/command.js';
import type { Scheduler } from '../scheduler.js';

const USAGE = `/cron add "weekdays at 9am" "PROMPT" [--name N] [--repeat N] [--skill S] [--deliver screen|local]
/cron edit ID [--schedule S] [--prompt P] [--add-skill S] [--remove-skill S] [--clear-skills]
/cron list [--all] | status | show ID | pause ID | resume ID | run ID | remove ID`;

const MOST_SCHEDULE_WORDS = 8;
const TEXT = { type: 'string' } as const;
const LIST = { type: 'string', multiple: true } as const;
const OPTIONS = {
  schedule: TEXT,
  prompt: TEXT,
  name: TEXT,
  deliver: TEXT,
  repeat: TEXT,
  workdir: TEXT,
  model: TEXT,
  provider: TEXT,
  skill: LIST,
  'add-skill': LIST,
  'remove-skill': LIST,
  'clear-skills': { type: 'boolean' },
} as const;

export function jobsFor(session: Session): Jobs {
  return new Jobs(session.services.config, session.log.header.cwd, (message) => session.notify('warning', message));
}

export const cron: CommandHandler<Scheduler> = async ({ arg, session }, scheduler) => {
  const [first = '', ...words] = splitLikeShell(arg);
  const verb = first.toLowerCase();
  const jobs = jobsFor(session);
  const reference = words.join(' ');
  const status = async () => {
    await scheduler.review();
    const isUnused = !existsSync(jobs.config.home.cron);
    return cronStatus(
      jobs,
      isUnused ? 'No ticker is running: an open screen or the gateway starts one with the first job.' : undefined,
    );
  };
  switch (verb) {
    case '':
    case 'help':
      return `${USAGE}\n\n${listJobs(jobs, false)}\n\n${await status()}`;
    case 'list':
      if (!['', '--all', '-a'].includes(reference)) throw badArguments('Write /cron list, or /cron list --all.');
      return `${listJobs(jobs, reference !== '')}\n\n${await status()}`;
    case 'status':
      return status();
    case 'show':
      return showJob(jobs, reference);
    case 'add':
    case 'create': {
      const { changes, positionals } = parse(words);
      changes.schedule ??= takeSchedule(positionals, jobs.zone);
      if (changes.prompt !== undefined && positionals.length > 0) throw stray(positionals);
      changes.prompt ??= positionals.join(' ');
      return addJob(jobs, () => jobs.create(changes));
    }
    case 'edit': {
      const { changes, positionals } = parse(words);
      if (positionals.length > 1) throw stray(positionals.slice(1));
      return changeJob(jobs, verb, positionals[0], changes);
    }
    case 'pause':
    case 'resume':
      return changeJob(jobs, verb, reference);
    case 'remove':
    case 'rm':
    case 'delete':
      return changeJob(jobs, 'remove', reference);
    case 'run':
      return startJob(jobs, reference, scheduler);
    default:
      throw badArguments(`/cron has no "${first}". Write one of:\n${USAGE}`);
  }
};

/** Unquoted, `2031-01-08 07:30 …` would run at midnight, and `every 2h …` be refused for its first word alone. */
function takeSchedule(words: string[], zone: string | undefined): string | undefined {
  for (let count = Math.min(words.length, MOST_SCHEDULE_WORDS); count > 1; count--) {
    const joined = words.slice(0, count).join(' ');
    if (words.slice(0, count).every((word) => !/\s/.test(word)) && isSchedule(joined, zone))
      throw badArguments(`Quote a schedule that has spaces, as in: /cron add "${joined}" "PROMPT"`);
  }
  return words.shift();
}

function isSchedule(text: string, zone: string | undefined): boolean {
  try {
    parseSchedule(text, Date.now(), zone);
    return true;
  } catch {
    return false;
  }
}

function stray(words: string[]): Error {
  return badArguments(
    `"${words.join(' ')}" belongs to no option. Quote a value with spaces, as in --schedule "every 2h".`,
  );
}

function parse(args: string[]): { changes: JobChanges; positionals: string[] } {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    const { skill, 'add-skill': addSkills, 'remove-skill': removeSkills, 'clear-skills': clears, ...plain } = values;
    return { changes: { ...plain, skills: skill ?? (clears ? [] : undefined), addSkills, removeSkills }, positionals };
  } catch (error) {
    throw badArguments(`${messageOf(error).split(/\.\s/)[0]}. Write one of:\n${USAGE}`);
  }
}
