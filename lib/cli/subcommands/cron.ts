import { cronStatus, listJobs, showJob } from '../../engine/features/cron/describe.js';
import { type JobChanges, Jobs } from '../../engine/features/cron/jobs.js';
import { addJob, changeJob } from '../../engine/features/cron/verbs.js';
import { launchFolder } from '../launch-folder.js';
import { loadConfig, print, warn } from './subcommand.js';

type Options = Omit<JobChanges, 'addSkills' | 'removeSkills'> & {
  skill?: string[];
  addSkill?: string[];
  removeSkill?: string[];
  clearSkills?: boolean;
};

const loadJobs = async () => new Jobs(await loadConfig(), launchFolder(), warn);

export async function list(showsAll: boolean): Promise<void> {
  const jobs = await loadJobs();
  print(`${listJobs(jobs, showsAll)}\n\n${cronStatus(jobs)}`);
}

export async function status(): Promise<void> {
  print(cronStatus(await loadJobs()));
}

export async function show(reference: string): Promise<void> {
  print(showJob(await loadJobs(), reference));
}

export async function create(options: Options): Promise<void> {
  const jobs = await loadJobs();
  print(await addJob(jobs, () => jobs.create(changesIn(options))));
}

export async function change(verb: Parameters<typeof changeJob>[1], reference: string, options: Options = {}) {
  print(await changeJob(await loadJobs(), verb, reference, changesIn(options)));
}

function changesIn(options: Options): JobChanges {
  const { schedule, prompt, name, deliver, repeat, workdir, model, provider, toolsets } = options;
  const skills = options.skill ?? options.skills ?? (options.clearSkills ? [] : undefined);
  const edits = { skills, addSkills: options.addSkill, removeSkills: options.removeSkill };
  return { schedule, prompt, name, deliver, repeat, workdir, model, provider, toolsets, ...edits };
}
