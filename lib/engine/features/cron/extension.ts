import * as z from 'zod';
import type { Extension } from '../../agent/session/extension.js';
import type { Session } from '../../agent/session/session.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import { lenientObject } from '../../tools/input.js';
import type { Scheduler } from './scheduler.js';

const input = lenientObject({
  action: z.enum(['create', 'list', 'update', 'pause', 'resume', 'remove', 'run']),
  job_id: z.string().optional(),
  schedule: z.string().optional(),
  prompt: z.string().optional(),
  name: z.string().optional(),
  repeat: z.number().optional(),
  deliver: z.string().optional(),
  skills: z.array(z.string()).optional(),
  enabled_toolsets: z.array(z.string()).optional(),
  workdir: z.string().optional(),
  script: z.string().describe('Not supported; name the script in the prompt.').optional(),
});
export type CronCall = z.output<typeof input>;

const DESCRIPTION =
  'Schedule cron jobs: prompts that run later or repeatedly. Each run is a fresh session that knows nothing of this ' +
  'one and cannot ask for approval, so write a prompt that stands alone. schedule: "every 2h", "in 30m" (once), ' +
  '"weekdays at 9am", an ISO time, or five cron fields. repeat: how many runs. deliver: screen or local (only kept).';

/** A session's way to the engine's scheduler. */
export class Cron implements Extension {
  private readonly offered: OfferedTool<CronCall>[];

  constructor(
    session: Session,
    readonly scheduler: Scheduler,
  ) {
    const tool: OfferedTool<CronCall> = {
      name: 'cronjob_manage',
      aliases: ['cronjob'],
      toolset: 'cronjob',
      description: DESCRIPTION,
      input,
      onDemand: true,
      readOnly: false,
      summarize: ({ action, job_id, name, schedule }) => [action, job_id, name, schedule].filter(Boolean).join(' '),
      prepare: async (call, context) => (await import('./tool.js')).prepareCall(call, context, scheduler),
    };
    // A job that could make jobs could multiply without end.
    this.offered = session.log.header.source === 'cron' ? [] : [tool];
  }

  tools(): readonly OfferedTool[] {
    return this.offered;
  }

  wake(): void {
    this.scheduler.noticeViewers();
  }
}

/** For the curator, which leaves them alone. */
export async function skillsNamedByJobs(session: Session): Promise<string[]> {
  const { cronFile } = await import('./store.js');
  const { jobs } = cronFile(session.services.config.home, (message) => session.notify('warning', message)).read();
  return jobs.flatMap(({ skills }) => skills);
}
