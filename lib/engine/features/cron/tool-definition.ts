import * as z from 'zod';
import { lenientObject } from '../../tools/input.js';

export const CronCall = lenientObject({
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
export type CronCall = z.output<typeof CronCall>;

export const DESCRIPTION =
  'Schedule cron jobs: prompts that run later or repeatedly. Each run is a fresh session that knows nothing of this ' +
  'one and cannot ask for approval, so write a prompt that stands alone. schedule: "every 2h", "in 30m" (once), ' +
  '"weekdays at 9am", an ISO time, or five cron fields. repeat: how many runs. deliver: screen or local (only kept).';
