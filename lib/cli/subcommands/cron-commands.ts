import type { Command } from 'commander';
import { repeated } from '../options.js';

const load = () => import('./cron.js');

export function addCronCommands(program: Command, exitWith: (code: number) => void): void {
  const cron = program.command('cron').description('schedule prompts that run without you');
  const withJobOptions = (command: Command) =>
    command
      .option('--name <name>', 'what to call the job')
      .option('--repeat <count>', 'stop after this many runs')
      .option('--skill <name>', 'load this skill for each run; may be repeated', repeated)
      .option('--deliver <where>', 'screen announces the output; local only keeps it')
      .option('--workdir <folder>', 'run in this folder');

  cron
    .command('list', { isDefault: true })
    .description('list the scheduled jobs')
    .option('-a, --all', 'also the paused and completed ones')
    .action(async ({ all = false }: { all?: boolean }) => (await load()).list(all));
  withJobOptions(cron.command('create <schedule> [prompt]').alias('add'))
    .description('add a job that runs in this folder; takes -m, --provider and -t')
    .action(async (schedule: string, prompt: string | undefined, _, command: Command) =>
      (await load()).create({ ...command.optsWithGlobals(), schedule, prompt }),
    );
  withJobOptions(cron.command('edit <job>'))
    .description('change a job')
    .option('--schedule <schedule>', 'its new schedule')
    .option('--prompt <prompt>', 'its new prompt')
    .option('--add-skill <name>', 'load this skill too; may be repeated', repeated)
    .option('--remove-skill <name>', 'no longer load this skill; may be repeated', repeated)
    .option('--clear-skills', 'load no skill')
    .action(async (job: string, _, command: Command) => (await load()).change('edit', job, command.optsWithGlobals()));
  for (const [verb, description] of [
    ['pause', 'keep a job from firing'],
    ['resume', 'let a paused job fire again'],
    ['remove', 'delete a job and its kept output'],
  ] as const) {
    cron
      .command(`${verb} <job>`)
      .aliases(verb === 'remove' ? ['rm', 'delete'] : [])
      .description(description)
      .action(async (job: string) => (await load()).change(verb, job));
  }
  cron
    .command('show <job>')
    .description('print a job and its latest output')
    .action(async (job: string) => (await load()).show(job));
  cron
    .command('run <job>')
    .description('run a job now, and print its output')
    .action(async (job: string) => exitWith(await (await import('./cron-run.js')).runNow(job)));
  cron
    .command('status')
    .description('say which process fires the jobs, if any')
    .action(async () => (await load()).status());
  cron
    .command('tick')
    .description("run what is due and exit, unless a ticker is running; for the system's cron")
    .action(async () => exitWith(await (await import('./cron-run.js')).tick()));
}
