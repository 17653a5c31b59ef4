import type { Home } from '../../../config/home.js';
import type { Session } from '../../agent/session/session.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import type { Scheduler } from './scheduler.js';
import { CronCall, DESCRIPTION } from './tool-definition.js';

export { Scheduler } from './scheduler.js';

export function cron({ services: { config }, log, tools, notify }: Session, scheduler: Scheduler): Feature {
  const warn = (message: string) => notify('warning', message);
  const tool: OfferedTool<CronCall> = {
    name: 'cronjob_manage',
    aliases: ['cronjob'],
    toolset: 'cronjob',
    description: DESCRIPTION,
    input: CronCall,
    onDemand: true,
    readOnly: false,
    summarize: ({ action, job_id, name, schedule }) => [action, job_id, name, schedule].filter(Boolean).join(' '),
    prepare: async (call) =>
      (await import('./tool.js')).prepareCall(call, {
        config,
        workspace: log.header.cwd,
        warn,
        scheduler,
        allTools: tools.all(),
      }),
  };
  // A job that could make jobs could multiply without end.
  const offered = log.header.source === 'cron' ? [] : [tool];
  return {
    handlers: {
      ...lazyHandlers(() => import('./commands/cron.js'), ['cron'], scheduler),
      ...lazyHandlers(() => import('./commands/blueprint.js'), ['blueprint']),
      ...lazyHandlers(() => import('./commands/suggestions.js'), ['suggestions']),
    },
    tools: () => offered,
    wake: () => scheduler.noticeViewers(),
  };
}

/** For the curator, which leaves them alone. */
export async function skillsNamedByJobs(home: Home, warn: (message: string) => void): Promise<string[]> {
  const { cronFile } = await import('./store.js');
  return cronFile(home, warn)
    .read()
    .jobs.flatMap(({ skills }) => skills);
}
