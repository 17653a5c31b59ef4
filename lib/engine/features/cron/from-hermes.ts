// Copies Hermes Agent's jobs. They arrive paused, since its gateway may still be firing them.
import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import { oneLine } from '../../../base/sanitize.js';
import { HermesJob, readHermesJobs } from '../../store/hermes/cron-jobs.js';
import { addTo, type Jobs } from './jobs.js';
import type { Job } from './store.js';

const MAX_NAME = 50;
const HERMES_ALONE =
  /^(browser|vision|video|(image|video)_gen|tts|code_execution|computer_use|homeassistant|x_search|messaging|spotify)$/;
const NEXT_STEP =
  'Pause a job in Hermes Agent ("hermes cron pause ID") before you resume it here ("/cron resume ID"), or both will run it.';

/** A job keeps its id, by which a second import knows it. */
export async function importJobs(jobs: Jobs): Promise<string> {
  const { home } = jobs.config;
  const theirs = readHermesJobs(home);
  if (theirs.length === 0) return `Hermes Agent has no jobs in ${home.hermesJobs}.`;
  return jobs.file.update(({ jobs: ours }) => {
    const before = ours.length;
    const lines = theirs.map((written) => {
      const { id, name } = isRecord(written) ? written : {};
      const label = clipEnd(oneLine(typeof name === 'string' ? name : ''), MAX_NAME);
      const outcome = () => {
        const parsed = HermesJob.safeParse(written);
        if (!parsed.success)
          throw new Error(`Its ${parsed.error.issues[0]?.path.join('.') || 'form'} is not understood.`);
        if (ours.some((job) => job.id === parsed.data.id.toLowerCase())) return 'already here.';
        const job = addTo(ours, toJob(parsed.data, jobs));
        const { deliver } = parsed.data;
        const lost = job.deliver === 'screen' ? ` Its output goes to the screen, not to ${String(deliver)}.` : '';
        return `imported, paused; ${job.schedule.display}, in ${job.cwd}.${lost}`;
      };
      try {
        return `${String(id)} "${label}": ${outcome()}`;
      } catch (error) {
        return `${String(id)} "${label}": left out. ${messageOf(error)}`;
      }
    });
    return [...lines, ...(ours.length > before ? ['', NEXT_STEP] : [])].join('\n');
  });
}

/** A job that names a toolset which we lack would fail at every run. */
function toolsetHere(name: string): string[] {
  if (name === 'search') return ['web_search'];
  return HERMES_ALONE.test(name) ? [] : [name];
}

function toJob(theirs: HermesJob, jobs: Jobs): Job {
  const { schedule, repeat } = theirs;
  const left = repeat?.times ? repeat.times - (repeat.completed ?? 0) : undefined;
  if (theirs.state === 'completed' || (left !== undefined && left <= 0)) throw new Error('It has no run left.');
  // Without any of these, it would be another job.
  if (theirs.script) throw new Error('It runs a script, which no job here can.');
  if ([theirs.context_from ?? []].flat().length > 0) throw new Error("It reads another job's output.");
  if (theirs.base_url) throw new Error('It names its own base_url; add it anew with a provider at that address.');
  const job = jobs.draft({
    schedule:
      schedule.kind === 'interval'
        ? `every ${schedule.minutes}m`
        : schedule.kind === 'cron'
          ? schedule.expr
          : schedule.run_at,
    name: theirs.name ?? undefined,
    prompt: theirs.prompt ?? undefined,
    skills: theirs.skills ?? (theirs.skill ? [theirs.skill] : []),
    toolsets: theirs.enabled_toolsets?.length ? theirs.enabled_toolsets.flatMap(toolsetHere) : undefined,
    workdir: theirs.workdir ?? undefined,
    model: theirs.model ?? undefined,
    provider: theirs.provider ?? undefined,
    deliver: (theirs.deliver ?? 'local') === 'local' ? 'local' : 'screen',
    repeat: left,
  });
  return { ...job, id: theirs.id.toLowerCase(), is_paused: true };
}
