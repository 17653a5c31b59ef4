// The changes that a user or the model can make to jobs. Each is checked whole before anything is written.
import { randomBytes } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import type { Config } from '../../../config/config.js';
import { expandTilde } from '../../../base/paths.js';
import { resolveRoute } from '../../../config/providers/resolve-route.js';
import { badArguments } from '../../../protocol/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { plan } from './calendar.js';
import { outputFolder } from './outputs.js';
import { parseSchedule } from './schedule.js';
import { cronFile, type Job } from './store.js';

const MAX_JOBS = 200;
const MAX_PROMPT_LENGTH = 20_000;
const MAX_NAME_LENGTH = 50;
const EXAMPLE = '/cron add "weekdays at 9am" "Summarise yesterday\'s commits"';

/** What is left out stays as it is. */
export interface JobChanges {
  schedule?: string;
  prompt?: string;
  name?: string;
  deliver?: string;
  repeat?: string | number;
  workdir?: string;
  model?: string;
  provider?: string;
  toolsets?: string[];
  skills?: string[];
  addSkills?: string[];
  removeSkills?: string[];
}

export class Jobs {
  readonly file: ReturnType<typeof cronFile>;

  constructor(
    readonly config: Config,
    /** Where new jobs run, and where relative folders start. */
    readonly cwd: string,
    warn: (message: string) => void,
    private readonly now = Date.now,
  ) {
    this.file = cronFile(config.home, warn);
  }

  get zone(): string | undefined {
    return this.config.settings.timezone;
  }

  /** By id, by name, or by the start of an id. */
  find(reference: string | undefined, jobs = this.file.read().jobs): Job {
    const wanted = reference?.toLowerCase() ?? '';
    const tests = [
      ({ id }: Job) => id === wanted,
      ({ name }: Job) => name.toLowerCase() === wanted,
      ({ id }: Job) => wanted.length >= 3 && id.startsWith(wanted),
    ];
    const [job, ...others] = tests.map((test) => jobs.filter(test)).find((found) => found.length > 0) ?? [];
    if (job && others.length === 0) return job;
    if (job)
      throw badArguments(
        `"${reference}" fits several jobs; give one of ${[job, ...others].map(({ id }) => id).join(', ')}.`,
      );
    const problem = reference ? `There is no job "${clipEnd(reference, 60)}".` : 'Say which job.';
    const hint = jobs[0]
      ? `Give an id from /cron list --all, as in: /cron show ${jobs[0].id}`
      : `Add one with: ${EXAMPLE}`;
    throw badArguments(`${problem} ${hint}`);
  }

  /** The job as it would be, with nothing saved. */
  draft(changes: JobChanges, base?: Job): Job {
    const { zone } = this;
    const now = this.now();
    const schedule = changes.schedule === undefined ? base?.schedule : parseSchedule(changes.schedule, now, zone);
    if (!schedule) throw badArguments(`A job needs a schedule, as in: ${EXAMPLE}`);
    const skills = [...new Set([...(changes.skills ?? base?.skills ?? []), ...(changes.addSkills ?? [])])].filter(
      (skill) => skill.trim() && !changes.removeSkills?.includes(skill),
    );
    const prompt = changes.prompt?.trim() ?? base?.prompt ?? '';
    if (!prompt && skills.length === 0) throw badArguments(`A job needs a prompt or a --skill, as in: ${EXAMPLE}`);
    if (prompt.length > MAX_PROMPT_LENGTH)
      throw badArguments(`A prompt has at most ${MAX_PROMPT_LENGTH} characters; put the rest in a file or a skill.`);
    const backend = this.config.settings['terminal.backend'];
    const isRestarted = changes.repeat !== undefined || (changes.schedule !== undefined && base?.next_run_at === null);
    const job: Job = {
      id: randomBytes(4).toString('hex'),
      is_paused: false,
      next_run_at: null,
      planned: { at: now, zone },
      ...base,
      name: clipEnd(oneLine(changes.name?.trim() || base?.name || prompt || skills.join(', ')), MAX_NAME_LENGTH),
      prompt,
      schedule,
      skills,
      cwd:
        base && changes.workdir === undefined
          ? base.cwd
          : folderAt(resolve(this.cwd, expandTilde(changes.workdir ?? '.'))),
      backend: base && changes.prompt === undefined ? base.backend : backend === 'local' ? undefined : backend,
      toolsets: changes.toolsets ?? base?.toolsets,
      model: (changes.model ?? base?.model) || undefined,
      provider: (changes.provider ?? base?.provider) || undefined,
      deliver: deliveryOf(changes.deliver ?? base?.deliver ?? 'screen'),
      repeat: {
        times: changes.repeat === undefined ? (base?.repeat.times ?? null) : timesOf(changes.repeat),
        completed: isRestarted ? 0 : (base?.repeat.completed ?? 0),
      },
    };
    if (changes.model || changes.provider) {
      const { problem } = resolveRoute(this.config, { model: job.model, provider: job.provider });
      if (problem)
        throw badArguments(`${problem}. Name a model and its provider, as in: --model NAME --provider anthropic`);
    }
    if (changes.schedule !== undefined || (isRestarted && job.next_run_at === null)) plan(job, now, zone);
    return job;
  }

  async create(changes: JobChanges): Promise<Job> {
    const job = this.draft(changes);
    return this.file.update(({ jobs }) => addTo(jobs, job));
  }

  async edit(reference: string | undefined, changes: JobChanges): Promise<Job> {
    return this.change(reference, (job) => Object.assign(job, this.draft(changes, job)));
  }

  async pause(reference: string | undefined): Promise<Job> {
    return this.change(reference, (job) => (job.is_paused = true));
  }

  /** What a recurring job missed while paused is not made up for. */
  async resume(reference: string | undefined): Promise<Job> {
    return this.change(reference, (job) => {
      if (job.next_run_at === null)
        throw badArguments(`That job has no run left. Give it one with: /cron edit ${job.id} --schedule "in 1h"`);
      if (job.is_paused && job.schedule.kind !== 'once') plan(job, this.now(), this.zone);
      job.is_paused = false;
    });
  }

  async remove(reference: string | undefined): Promise<Job> {
    const removed = await this.change(reference, (job, jobs) => jobs.splice(jobs.indexOf(job), 1));
    rmSync(outputFolder(this.config.home, removed.id), { recursive: true, force: true });
    return removed;
  }

  private async change(reference: string | undefined, edit: (job: Job, jobs: Job[]) => unknown): Promise<Job> {
    const { id } = this.find(reference);
    return this.file.update(({ jobs }) => {
      const job = this.find(id, jobs);
      edit(job, jobs);
      return job;
    });
  }
}

export function addTo(jobs: Job[], job: Job): Job {
  if (jobs.length >= MAX_JOBS)
    throw badArguments(`There are already ${MAX_JOBS} jobs; remove some of /cron list --all.`);
  jobs.push(job);
  return job;
}

function folderAt(path: string): string {
  if (isFolder(path)) return realpathSync(path);
  throw badArguments(`There is no folder ${path}. Give one that exists, as in: --workdir ~/project`);
}

function deliveryOf(given: string): Job['deliver'] {
  if (given === 'local') return given;
  if (given === 'screen' || given === 'origin') return 'screen';
  throw badArguments(
    `Nothing can be delivered to "${given}". Write --deliver screen, or --deliver local to only keep it.`,
  );
}

function timesOf(given: string | number): number | null {
  if (given === 'forever') return null;
  if (!/^\d{1,9}$/.test(String(given)))
    throw badArguments(`"${given}" is no count. Write --repeat 3, or --repeat forever.`);
  return Number(given) || null;
}
