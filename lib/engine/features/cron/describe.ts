// Jobs and the ticker, in words.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../../config/home.js';
import { columns } from '../../../base/columns.js';
import { localTime } from '../../../base/time.js';
import type { Jobs } from './jobs.js';
import { latestOutput } from './outputs.js';
import { currentTicker } from './roster.js';
import { isRunning, type Job, type Run } from './store.js';

const isActive = (job: Job) => isRunning(job) || (!job.is_paused && job.next_run_at !== null);

export function nextOf(job: Job, zone: string | undefined): string {
  if (job.next_run_at === null) return 'completed';
  return job.is_paused ? 'paused' : localTime(job.next_run_at, zone);
}

/** A claim whose holder has died is a lost run, even before a ticker has recorded that. */
function lastRunOf(job: Job): Run | undefined {
  return job.running && !isRunning(job) ? { ...job.running, status: 'lost' } : job.last_run;
}

function lastOf(job: Job, zone: string | undefined): string {
  const run = lastRunOf(job);
  return isRunning(job) ? 'running' : run ? `${run.status} ${localTime(run.started_at, zone)}` : 'never';
}

export function listJobs({ file, zone }: Jobs, showsAll: boolean): string {
  const { jobs } = file.read();
  const shown = showsAll ? jobs : jobs.filter(isActive);
  const rows = shown.map((job) => [job.id, job.schedule.display, nextOf(job, zone), lastOf(job, zone), job.name]);
  const table =
    rows.length > 0 ? columns([['Id', 'Schedule', 'Next', 'Last', 'Name'], ...rows]) : 'No jobs are scheduled.';
  const hidden = jobs.length - shown.length;
  return hidden > 0 ? `${table}\n${hidden} paused or completed; list --all shows them.` : table;
}

/** Nothing is clipped, since this is also what an approval shows. */
export function describeJob(job: Job, zone: string | undefined): string {
  const { times, completed } = job.repeat;
  const rows = Object.entries({
    Name: job.name,
    Schedule: job.schedule.display,
    Next: nextOf(job, zone),
    Runs: times === null ? '' : `${completed} of ${times}`,
    Folder: job.cwd,
    Skills: job.skills.join(', '),
    Toolsets: job.toolsets?.join(', ') ?? '',
    Model: [job.provider, job.model].filter(Boolean).join(' '),
    Output: job.deliver === 'local' ? 'kept' : 'kept and announced',
    Prompt: job.prompt,
  });
  return columns(rows.filter(([, value]) => value));
}

export function showJob(jobs: Jobs, reference: string | undefined): string {
  const job = jobs.find(reference);
  const run = isRunning(job) ? job.running : lastRunOf(job);
  const output = latestOutput(jobs.config.home, job.id);
  return [
    `Cron job ${job.id}\n${describeJob(job, jobs.zone)}`,
    `Last run: ${lastOf(job, jobs.zone)}${run?.session_id ? `, in session ${run.session_id}` : ''}`,
    ...(output ? [`Latest output, kept in ${output}:\n${readFileSync(output, 'utf8').trimEnd()}`] : []),
  ].join('\n\n');
}

export function tickerLine(home: Home): string {
  const ticker = currentTicker(home);
  if (!ticker)
    return 'No ticker is running, so no job will fire. Open hermes-tui, start `hermes-tui gateway`, or have the system run `hermes-tui cron tick` each minute.';
  return ticker.role === 'gateway'
    ? `The ticker is the gateway (process ${ticker.pid}).`
    : `The ticker is an open screen (process ${ticker.pid}); jobs fire only while a screen or the gateway runs.`;
}

/** `line` stands in for the ticker's, where the caller knows better. */
export function cronStatus(jobs: Jobs, line = tickerLine(jobs.config.home)): string {
  const { home, settings } = jobs.config;
  const active = jobs.file.read().jobs.filter(isActive).length;
  const damaged = existsSync(home.cron) ? readdirSync(home.cron).filter((name) => name.includes('.damaged-')) : [];
  return [
    line,
    `Active jobs: ${active}. Times are in ${jobs.zone ?? "this machine's time zone"}.`,
    ...(settings['approvals.cron_mode'] === 'approve'
      ? ['approvals.cron_mode: approve grants nothing here. List what jobs may do under approvals.allow.']
      : []),
    ...damaged.map((name) => `A damaged store was set aside as ${join(home.cron, name)}; delete it when done with it.`),
  ].join('\n');
}
