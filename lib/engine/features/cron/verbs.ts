// The changes that /cron, `hermes-tui cron` and the tool share, each with its answer.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listEngines } from '../../../config/sockets.js';
import { badArguments } from '../../../protocol/errors.js';
import type { Args } from '../../../protocol/commands.js';
import { listJobs, nextOf, showJob, tickerLine } from './describe.js';
import type { JobChanges, Jobs } from './jobs.js';
import { currentTicker } from './roster.js';
import type { Scheduler } from './scheduler.js';
import type { Job } from './store.js';
import { parseSchedule } from './schedule.js';

const MOST_SCHEDULE_WORDS = 8;
const ENLISTING_TRIES = 40;
const ENLISTING_PAUSE_MS = 25;

interface VerbContext {
  /** The arguments, with their quotes. */
  typed: string;
  status: () => string | Promise<string>;
  /** What only the shell's own options can say. */
  defaults?: Pick<JobChanges, 'skills' | 'toolsets'>;
}

export type SharedVerb = Exclude<Args<'cron'>, { verb: 'help' | 'run' }>;

export async function runVerb(jobs: Jobs, args: SharedVerb, context: VerbContext): Promise<string> {
  switch (args.verb) {
    case 'list':
      return `${listJobs(jobs, args.all ?? false)}\n\n${await context.status()}`;
    case 'status':
      return context.status();
    case 'import':
      return (await import('./from-hermes.js')).importJobs(jobs);
    case 'show':
      return showJob(jobs, args.job);
    case 'add':
      requireWholeSchedule(args, context.typed, jobs.zone);
      return addJob(jobs, () => jobs.create(changesIn(args, context)));
    case 'edit':
      return changeJob(jobs, 'edit', args.job, changesIn(args, context));
    default:
      return changeJob(jobs, args.verb, args.job);
  }
}

function changesIn(args: Partial<Omit<Args<'cron', 'edit'>, 'verb'>>, { defaults }: VerbContext): JobChanges {
  const { schedule, prompt, name, deliver, repeat, workdir, model, provider } = args;
  const skills = args.skill ?? defaults?.skills ?? (args.clearSkills ? [] : undefined);
  const edits = { skills, addSkills: args.addSkill, removeSkills: args.removeSkill, toolsets: defaults?.toolsets };
  return { schedule, prompt, name, deliver, repeat, workdir, model, provider, ...edits };
}

/** Unquoted, `2031-01-08 07:30 …` would run at midnight, and `every 2h …` be refused for its first word alone. */
function requireWholeSchedule({ schedule, prompt = '' }: Args<'cron', 'add'>, typed: string, zone: string | undefined) {
  const words = [schedule, ...prompt.split(/\s+/, MOST_SCHEDULE_WORDS)].filter(Boolean);
  const unspaced = typed.replace(/\s+/g, ' ');
  for (; words.length > 1; words.pop()) {
    const joined = words.join(' ');
    if (unspaced.includes(joined) && isSchedule(joined, zone))
      throw badArguments(`Quote a schedule that has spaces, as in: /cron add "${joined}" "PROMPT"`);
  }
}

function isSchedule(text: string, zone: string | undefined): boolean {
  try {
    parseSchedule(text, Date.now(), zone);
    return true;
  } catch {
    return false;
  }
}

export async function addJob(jobs: Jobs, save: () => Promise<Job>): Promise<string> {
  const { home } = jobs.config;
  const isFirst = !existsSync(home.cron);
  const job = await save();
  // Engines enlist only once the folder is there, which takes them a moment.
  const tries = isFirst && listEngines(home).length > 0 ? ENLISTING_TRIES : 0;
  for (let tried = 0; tried < tries && !currentTicker(home); tried++) await sleep(ENLISTING_PAUSE_MS);
  return `Added job ${job.id} "${job.name}", ${job.schedule.display}, in ${job.cwd}. Next: ${nextOf(job, jobs.zone)}.\n${tickerLine(home)}`;
}

export async function changeJob(
  jobs: Jobs,
  verb: 'edit' | 'pause' | 'resume' | 'remove',
  reference: string | undefined,
  changes: JobChanges = {},
): Promise<string> {
  if (verb === 'edit' && Object.values(changes).every((value) => value === undefined))
    throw badArguments(`Say what to change, as in: /cron edit ${jobs.find(reference).id} --schedule "every 2h"`);
  const job = await jobs[verb](reference, changes);
  const done = { edit: 'Changed', pause: 'Paused', resume: 'Resumed', remove: 'Removed' }[verb];
  const next = verb === 'edit' || verb === 'resume' ? ` Next: ${nextOf(job, jobs.zone)}.` : '';
  return `${done} job ${job.id} "${job.name}".${next}`;
}

export async function startJob(jobs: Jobs, reference: string | undefined, scheduler: Scheduler): Promise<string> {
  const { id, name } = jobs.find(reference);
  await (await scheduler.ticker()).runner.fireNow(id);
  return `Started job ${id} "${name}". /cron show ${id} will have its output.`;
}
