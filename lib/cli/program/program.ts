// The one table of subcommands. Help and the man page derive from it.
import { isatty } from 'node:tty';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../base/errors.js';
import { CAPABILITIES, type Capability } from '../../protocol/capabilities.js';
import type { ChatOptions } from '../chat/chat.js';
import type { AddOptions } from '../subcommands/mcp.js';
import { addAgentsCommands } from './agents-commands.js';
import { addHomeCommands } from './home-commands.js';
import { explainMistakes } from './mistakes.js';
import { chatOptions, count, isPrompt, names, repeated, useProfile } from '../options.js';
import { print } from '../output.js';
import type { Shell } from '../subcommands/completion.js';
import { addReviewCommands } from './review-commands.js';
import { addRunOptions, type RunOptions } from './run-options.js';
import { addSlashCommands } from './slash-commands.js';

/** An action that has an exit code other than 0 gives it to `exitWith`. All but the chat load when they are used. */
export function buildProgram(
  plainChat: (options: ChatOptions) => Promise<number>,
  exitWith: (code: number) => void,
): Command {
  const program = chatOptions();
  addRunOptions(program);
  program
    .version(PACKAGE_VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print a summary of the options')
    .helpCommand(false);

  program.hook('preAction', async (_, command) => {
    const { profile, ssh } = command.optsWithGlobals<{ profile?: string; ssh?: string | string[] }>();
    // For `attach --ssh` it names a profile of the other machine. A chat does it where a failure leads to a result.
    const isChat = command === program || command.name() === 'chat';
    if (typeof ssh !== 'string' && !isChat) await useProfile(profile);
  });

  const chat = async (options: ChatOptions & RunOptions, prompt?: string) =>
    (await import('../chat/scripted.js')).runChat(plainChat, options, prompt);
  const startChat = async (prompt: string | undefined, _: unknown, command: Command) => {
    if (prompt !== undefined && !isPrompt(prompt)) command.error('', { code: 'commander.unknownCommand' });
    exitWith(await chat(program.opts<ChatOptions>(), prompt));
  };
  program.argument('[prompt]', 'as -q; one word alone is taken for a command').action(startChat);
  program.command('chat [prompt]').description('the same as giving no command').action(startChat);
  const setUp = async () => {
    if (!isatty(0) || !isatty(1))
      throw new UsageError(
        'That needs a terminal; without one, use "hermes-tui config set" for model.provider, model.default and the key.',
      );
    exitWith(await chat({ ...program.opts<ChatOptions>(), command: '/login --setup' }));
  };
  program
    .command('setup')
    .alias('model')
    .description('choose a provider, its key and a model on the screen, and save them')
    .action(setUp);
  program
    .command('man [page]')
    .description('open the manual, or one of its pages, such as config or security')
    .action(async (page?: string) => (await import('../subcommands/man.js')).openManual(page));
  program
    .command('help [command...]')
    .description('describe a subcommand or a slash command')
    .action(async (words: string[]) => (await import('../subcommands/man.js')).showHelp(program, words));

  program
    .command('attach [session]')
    .description('join a live session by id or title, by default the one left running; one that has ended is resumed')
    .option('--read-only', 'watch, without the right to send or approve')
    .option('--ssh <host>', 'join a session on that host, through your own ssh')
    .option('--remote-command <program>', 'how that host starts hermes-tui', 'hermes-tui')
    .action(async (session: string | undefined, _, command: Command) =>
      exitWith(await (await import('../subcommands/attach.js')).attach(session, command.optsWithGlobals())),
    );

  const agents = addAgentsCommands(program, exitWith, (hosts) =>
    chat({ ...program.opts<ChatOptions>(), command: '/agents', hosts }),
  );
  addReviewCommands(agents, exitWith);

  const gateway = program
    .command('gateway')
    .description('host many sessions in the foreground, until SIGTERM')
    .option('--socket <path>', 'the socket, in place of tui/gateway.sock in the home')
    .action(async () => (await import('../subcommands/gateway.js')).runGateway(socket()));
  const socket = () => gateway.opts<{ socket?: string }>().socket;
  gateway
    .command('status')
    .description('list the live engines and their sessions; exits 3 if no gateway is running; takes --json')
    .action(async () =>
      exitWith(
        await (
          await import('../subcommands/gateway-control.js')
        ).showStatus(socket(), program.opts<ChatOptions>().json),
      ),
    );
  gateway
    .command('stop')
    .description('drain the gateway, and wait until it has ended')
    .action(async () => (await import('../subcommands/gateway-control.js')).stopGateway(socket()));
  gateway
    .command('connect')
    .description("join standard input and output to the gateway's socket")
    .option(
      '--capabilities <names...>',
      'allow only these: read, create, submit, respond, control, approve',
      capabilities,
    )
    .option('--session [session]', 'connect to whichever engine holds this session')
    .action(async (_, command: Command) =>
      exitWith(await (await import('../subcommands/gateway-control.js')).bridge(command.optsWithGlobals())),
    );
  gateway
    .command('relay')
    .description('serve every engine of the profile on standard input and output; "agents --ssh" runs it there')
    .action(async () => (await import('../subcommands/gateway-relay.js')).relay());

  program
    .command('acp')
    .description(
      'serve an editor over the Agent Client Protocol, on standard input and output; takes the options of a session',
    )
    .option('--setup', 'run setup instead, as an editor does to get a key')
    .action(async ({ setup }: { setup?: boolean }) =>
      setup ? setUp() : exitWith(await (await import('../subcommands/acp.js')).acp(program.opts<ChatOptions>())),
    );
  program
    .command('slash-worker')
    .description('answer slash commands for one session, as JSON lines on standard input and output; takes --model')
    .requiredOption('--session-key <key>', 'the session to join, resume or create')
    .action(async (_, command: Command) => {
      const watchdog = new (await import('../../headless/watchdog.js')).Watchdog(process.env);
      exitWith(await (await import('../subcommands/slash-worker.js')).slashWorker(command.optsWithGlobals(), watchdog));
    });
  addHomeCommands(program);
  addSlashCommands(program, exitWith);
  addUpkeepCommands(program, exitWith);

  const approvals = program.command('approvals').description('explain and review decisions');
  approvals
    .command('test [command]')
    .description(
      'explain the verdict on a command in this folder, running nothing; exits 0 for allow, 2 for ask, 3 for deny',
    )
    .option('--batch', 'read {"command": …} from each line of standard input, and print a line of JSON for each')
    .option('--remember', 'with --batch, go on as if each offered rule were accepted for the session')
    .action(async (command: string | undefined, own: { batch?: boolean; remember?: boolean }) =>
      exitWith(await (await import('../subcommands/approvals.js')).test(command, { ...program.opts(), ...own })),
    );
  approvals
    .command('log')
    .description('show the latest decisions, with who made each and under which rule; takes --json')
    .option('-n, --lines <count>', 'how many', count, 50)
    .action(async ({ lines }: { lines: number }) =>
      (await import('../subcommands/approvals.js')).showDecisions(lines, program.opts()),
    );

  addMcp(program.command('mcp').description('manage MCP servers'), exitWith);
  explainMistakes(program);
  return program;
}

function addMcp(mcp: Command, exitWith: (code: number) => void): void {
  const load = () => import('../subcommands/mcp.js');
  mcp
    .command('list')
    .description('list the configured servers, starting none')
    .action(async () => (await load()).list());
  mcp
    .command('add <name> [command...]')
    .description('add a server: a command, after --, or a --url')
    .option('--env <name=value>', 'a variable for the command; may be repeated', repeated)
    .option('--url <address>', 'the address of a Streamable HTTP server')
    .option('--header <name:value>', 'a header for the address; may be repeated', repeated)
    .option('--sse', 'the address speaks the older SSE transport')
    .action(async (name: string, words: string[], options: AddOptions) => (await load()).add(name, words, options));
  mcp
    .command('remove <name>')
    .description('remove a server, and forget its login')
    .action(async (name: string) => (await load()).remove(name));
  mcp
    .command('test <name>')
    .description('connect to a server and list its tools; exits 2 if that fails')
    .action(async (name: string) => exitWith(await (await load()).test(name)));
  mcp
    .command('login <name>')
    .description('log in to a server with OAuth, in a browser')
    .action(async (name: string) => exitWith(await (await load()).login(name)));
}

function capabilities(text: string, earlier: Capability[] = []): Capability[] {
  const named = names(text).map((name) => {
    const capability = CAPABILITIES.find((known) => known === name || known === `session:${name}`);
    if (!capability) throw new InvalidArgumentError('Use read, create, submit, respond, control or approve');
    return capability;
  });
  return [...earlier, ...named];
}

/** Those that look after an installation. */
function addUpkeepCommands(program: Command, exitWith: (code: number) => void): void {
  program
    .command('status')
    .description('show the home, the model, where its key comes from, and what runs; connects to no provider')
    .option('--all', 'accepted for scripts; all is shown')
    .action(async () => (await import('../subcommands/status.js')).showStatus(program.opts()));
  program
    .command('version')
    .description('the same as --version')
    .action(() => print(PACKAGE_VERSION));
  program
    .command('doctor')
    .description('check the set-up and name a fix for each problem; exits 2 if one stands in the way; takes -m')
    .action(async () => exitWith(await (await import('../doctor/doctor.js')).doctor(program.opts())));
  program
    .command('logs')
    .description('print the end of the log')
    .option('-n, --lines <count>', 'how many', count, 50)
    .option('-f, --follow', 'go on printing what is added, until Ctrl+C')
    .action(async (options: { lines: number; follow?: boolean }) =>
      (await import('../subcommands/logs.js')).showLog(options),
    );
  program
    .command('completion')
    .description('print a script that completes commands, options and their values in bash, zsh or fish')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .addOption(new Option('--values <kind>').hideHelp())
    .action(async (shell: Shell, { values }: { values?: string }) =>
      (await import('../subcommands/completion.js')).printCompletion(program, shell, values),
    );
}
