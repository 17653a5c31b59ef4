import type { Config } from '../../../config/config.js';
import type { OfferedTool, PreparedCall } from '../../agent/toolbox/tool.js';
import { faultInToolsets } from '../../agent/toolbox/toolsets.js';
import { describeJob, listJobs, tickerLine } from './describe.js';
import { type JobChanges, Jobs } from './jobs.js';
import type { Scheduler } from './scheduler.js';
import { addJob, changeJob, startJob } from './verbs.js';
import type { CronCall } from './tool-definition.js';

interface CallSetting {
  config: Config;
  workspace: string;
  scheduler: Scheduler;
  /** What a job's toolsets may name. */
  allTools: OfferedTool[];
  warn: (message: string) => void;
}

export function prepareCall(
  call: CronCall,
  { config, workspace, scheduler, allTools, warn }: CallSetting,
): PreparedCall {
  const jobs = new Jobs(config, workspace, warn);
  const { action, job_id, script, enabled_toolsets, ...fields } = call;
  if (action === 'list') {
    const run = async () => ({ text: `${listJobs(jobs, true)}\n${tickerLine(config.home)}` });
    return { action: { kind: 'inspect' }, run };
  }
  if (script) throw new Error('Jobs take no script. Say in the prompt which command to run.');
  const toolsets = enabled_toolsets?.length ? enabled_toolsets : undefined;
  const fault = toolsets && faultInToolsets(toolsets, allTools, config.settings, workspace);
  if (fault) throw new Error(fault);

  const changes: JobChanges = { ...fields, toolsets };
  const existing = action === 'create' ? undefined : jobs.find(job_id);
  const job = existing && action !== 'update' ? existing : jobs.draft(changes, existing);
  const perform = () => {
    if (action === 'create') return addJob(jobs, () => jobs.create({ ...changes, workdir: job.cwd }));
    if (action === 'run') return startJob(jobs, job.id, scheduler);
    if (action === 'update') return changeJob(jobs, 'edit', job.id, { ...changes, workdir: job.cwd });
    return changeJob(jobs, action, job.id);
  };
  const shown = `${action} ${existing ? `cron job ${job.id}` : 'a cron job'}\n${describeJob(job, jobs.zone)}`;
  return {
    action: { kind: 'external', provider: 'the scheduler', arguments: shown, readOnly: false },
    run: async () => ({ text: await perform() }),
  };
}
