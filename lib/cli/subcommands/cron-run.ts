// The cron subcommands that run jobs, on an engine inside this process.
import { EXIT } from '../../protocol/conventions.js';
import { Jobs } from '../../engine/features/cron/jobs.js';
import { currentTicker } from '../../engine/features/cron/roster.js';
import { type Ending, Runner } from '../../engine/features/cron/runner.js';
import { endAllChildren } from '../../engine/process/children.js';
import { stopAndWait } from '../../engine/agent/running-work.js';
import { makeHost, nextEndingSignal } from '../wiring/engine.js';
import { print, warn } from '../output.js';
import { runnerOf } from '../wiring/features.js';

async function withRunner(work: (runner: Runner, jobs: Jobs, stop: AbortSignal) => Promise<Ending[]>): Promise<number> {
  const host = makeHost('private');
  const { config } = host.services;
  await config.refresh();
  const runner = new Runner(host.services, { work: host.work, runInNewSession: runnerOf(host) }, warn);
  const stop = new AbortController();
  void nextEndingSignal().then(() => {
    stop.abort();
    return stopAndWait(host.work.list('cron'), 'Its engine was stopped.');
  });
  const endings = await work(runner, new Jobs(config, config.home.root, warn), stop.signal);
  await host.closeAll();
  await endAllChildren();
  // No screen has named them.
  if (endings.length > 0) for (const text of config.warnings) warn(text);
  const failures = endings.filter(({ status }) => status !== 'ok');
  for (const { job, status, error = '' } of failures) warn(`Job ${job.id} "${job.name}": ${status}. ${error}`);
  if (stop.signal.aborted) return EXIT.interrupted;
  if (failures.length === 0) return EXIT.success;
  return failures.every(({ status }) => status === 'blocked') ? EXIT.heldBack : EXIT.failed;
}

export function runNow(reference: string): Promise<number> {
  return withRunner(async (runner, jobs) => {
    const ending = await (await runner.fireNow(jobs.find(reference).id)).ending;
    if (ending.text) print(ending.text);
    return [ending];
  });
}

/** Silent unless a job ran, since the system's cron mails whatever is printed. */
export function tick(): Promise<number> {
  return withRunner(async (runner, { config }, stop) => {
    const endings: Ending[] = [];
    while (!stop.aborted && !currentTicker(config.home)) {
      const batch = await Promise.all(await runner.fireDue());
      if (batch.length === 0) break;
      for (const { job, status } of batch) if (status === 'ok') print(`Job ${job.id} "${job.name}" ran.`);
      endings.push(...batch);
    }
    return endings;
  });
}
