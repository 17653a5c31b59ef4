import { existsSync } from 'node:fs';
import { helpFor } from '../../../../protocol/commands.js';
import type { Session } from '../../../agent/session/session.js';
import { cronStatus, listJobs } from '../describe.js';
import { Jobs } from '../jobs.js';
import { runVerb, startJob } from '../verbs.js';
import type { CommandHandler } from '../../../commands/command.js';
import type { Scheduler } from '../scheduler.js';

export function jobsFor(session: Session): Jobs {
  return new Jobs(session.services.config, session.log.header.cwd, (message) => session.notify('warning', message));
}

export const cron: CommandHandler<'cron', Scheduler> = async ({ args, arg, session }, scheduler) => {
  const jobs = jobsFor(session);
  const status = async () => {
    await scheduler.review();
    const isUnused = !existsSync(jobs.config.home.cron);
    return cronStatus(
      jobs,
      isUnused ? 'No ticker is running: an open screen or the gateway starts one with the first job.' : undefined,
    );
  };
  if (args.verb === 'help') return `${helpFor('cron')}\n\n${listJobs(jobs, false)}\n\n${await status()}`;
  if (args.verb === 'run') return startJob(jobs, args.job, scheduler);
  return runVerb(jobs, args, { typed: arg, status });
};
