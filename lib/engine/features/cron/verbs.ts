// The changes that /cron, `hermes-tui cron` and the tool share, each with its answer.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listEngines } from '../../../config/sockets.js';
import { badArguments } from '../../../protocol/errors.js';
import { nextOf, tickerLine } from './describe.js';
import type { JobChanges, Jobs } from './jobs.js';
import { currentTicker } from './roster.js';
import type { Scheduler } from './scheduler.js';
import type { Job } from './store.js';

const ENLISTING_TRIES = 40;
const ENLISTING_PAUSE_MS = 25;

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
