// The subcommands that do from the shell what a slash command does in a session. Each loads its feature when it runs.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { launchFolder } from '../options.js';
import { shellQuote } from '../../base/escape.js';
import { findHome } from '../../config/home.js';
import type { ChatOptions } from '../chat/chat.js';
import { mirror } from './mirror.js';
import { print, warn } from '../output.js';

const loadConfig = async () => (await import('../subcommands/config.js')).loadConfig();

export function addSlashCommands(program: Command, exitWith: (code: number) => void): void {
  mirror(program, 'kanban', {
    async run(args) {
      const { runKanban } = await import('../../engine/features/board/verbs/run.js');
      const { output } = await runKanban(args, {
        home: findHome(),
        cwd: launchFolder(),
        prefix: 'hermes-tui kanban',
        warn,
        async dispatch(board, order) {
          exitWith(await (await import('../subcommands/kanban-dispatch.js')).dispatch(board, order, program.opts()));
          return '';
        },
      });
      if (output) print(output);
    },
  });

  mirror(program, 'cron', {
    verbs: ['list', 'add', 'edit', 'show', 'pause', 'resume', 'run', 'remove', 'import', 'status'],
    defaultVerb: 'list',
    async run(args, command) {
      if (args.verb === 'run') return exitWith(await (await import('../subcommands/cron-run.js')).runNow(args.job));
      const { Jobs } = await import('../../engine/features/cron/jobs.js');
      const { cronStatus } = await import('../../engine/features/cron/describe.js');
      const { runVerb } = await import('../../engine/features/cron/verbs.js');
      const jobs = new Jobs(await loadConfig(), launchFolder(), warn);
      const typed = command.args.map((word) => (/\s/.test(word) ? shellQuote(word) : word)).join(' ');
      print(
        await runVerb(jobs, args, { typed, status: () => cronStatus(jobs), defaults: program.opts<ChatOptions>() }),
      );
    },
  })
    .command('tick')
    .description("run what is due and exit, unless a ticker is running; for the system's cron")
    .action(async () => exitWith(await (await import('../subcommands/cron-run.js')).tick()));

  mirror(program, 'trust', {
    verbs: ['list', 'add', 'revoke'],
    async run(args) {
      if (args.verb === 'add')
        return (await import('../subcommands/trust.js')).addTrust(args.folder, args.yes === true);
      const { listTrust, revokeTrust } = await import('../../engine/commands/trust.js');
      if (args.verb === 'list') return print(listTrust(findHome(), warn));
      const { foldersFromGitRoot } = await import('../../engine/project/git-root.js');
      const folder = args.folder ? resolve(args.folder) : foldersFromGitRoot(launchFolder())[0];
      print(await revokeTrust(findHome(), folder, warn));
    },
  });

  mirror(program, 'skills', {
    verbs: ['list', 'install'],
    async run(args) {
      const { install, listSkillsFor, skillsIn } = await import('../../engine/features/skills/folders.js');
      const config = await loadConfig();
      if (args.verb === 'list') print(await listSkillsFor(launchFolder(), config, warn));
      else print(await install(config, await skillsIn(args.folder, launchFolder()), warn));
    },
  }).description('list and install skills');

  mirror(program, 'tools', {
    async run(args) {
      const { runTools } = await import('../../engine/commands/tools.js');
      const { makeHost } = await import('../wiring/engine.js');
      // Which tools there are is a session's to say. This one starts no server and no plugin.
      print(await makeHost('private').withScratchSession((session) => runTools(session, args)));
    },
  });
}
