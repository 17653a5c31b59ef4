// The subcommands that work on what a home stores.
import { type Command, Option } from 'commander';
import { TRANSCRIPT_FORMATS } from '../../protocol/transcript.js';
import { mirror } from './mirror.js';
import { count } from '../options.js';

export function addHomeCommands(program: Command): void {
  const sessions = program.command('sessions').description('list, search, export and delete sessions');
  sessions
    .command('list')
    .description("list the stored sessions, newest first, then Hermes Agent's; takes --json")
    .option('-n, --limit <count>', 'only this many', count)
    .action(async (_, command: Command) =>
      (await import('../subcommands/sessions.js')).list(command.optsWithGlobals()),
    );
  sessions
    .command('search <words...>')
    .description('list the sessions in which all these words were said; takes --json')
    .action(async (words: string[], _, command: Command) =>
      (await import('../subcommands/sessions.js')).search(words.join(' '), command.optsWithGlobals()),
    );
  sessions
    .command('export <session>')
    .description('print a session as md, json, html or an atif trajectory, with secrets removed')
    .addOption(new Option('--format <format>', 'the format').choices([...TRANSCRIPT_FORMATS, 'atif']).default('md'))
    .option('-o, --output <file>', 'write to this new file')
    .option('--no-redact', 'keep secrets')
    .action(async (session: string, _, command: Command) =>
      (await import('../subcommands/sessions.js')).exportSession(session, command.opts()),
    );
  sessions
    .command('move <session>')
    .description('make the current folder the workspace of a session that is not open')
    .action(async (session: string) => (await import('../subcommands/sessions.js')).move(session));
  sessions
    .command('delete <session>')
    .description('delete a session that is not open')
    .option('-y, --yes', 'accepted for scripts; nothing is asked')
    .action(async (session: string) => (await import('../subcommands/sessions.js')).remove(session));

  const config = program.command('config').description('read and change settings');
  config
    .command('show', { isDefault: true })
    .description('print every setting in force')
    .action(async () => (await import('../subcommands/config.js')).show());
  config
    .command('get <key>')
    .description('print one setting')
    .action(async (key: string) => (await import('../subcommands/config.js')).get(key));
  config
    .command('set <key> [value]')
    .description(
      'change one key of config.yaml; a name in capitals, such as an API key, goes to .env, and without a value is asked for, masked, or read from standard input',
    )
    .action(async (key: string, value?: string) => (await import('../subcommands/config.js')).set(key, value));
  config
    .command('unset <key>')
    .description('remove one key')
    .action(async (key: string) => (await import('../subcommands/config.js')).unset(key));
  config
    .command('edit')
    .description('open config.yaml in your editor, and check it afterwards')
    .action(async () => (await import('../subcommands/config.js')).edit());

  const profile = program.command('profile').description('keep separate homes');
  profile
    .command('list')
    .description('list the profiles')
    .action(async () => (await import('../subcommands/profile.js')).list());
  profile
    .command('create <name>')
    .description("make a profile; --clone copies this one's settings, keys and skills")
    .option('--clone', "copy this profile's settings, keys and skills")
    .action(async (name: string, options: { clone?: boolean }) =>
      (await import('../subcommands/profile.js')).create(name, options),
    );
  profile
    .command('use <name>')
    .description('make a profile the active one')
    .action(async (name: string) => (await import('../subcommands/profile.js')).use(name));
  profile
    .command('delete <name>')
    .description('delete a profile and all that it holds')
    .option('-y, --yes', 'confirm')
    .action(async (name: string, options: { yes?: boolean }) =>
      (await import('../subcommands/profile.js')).remove(name, options),
    );
  mirror(profile, 'export', {
    run: async (args) => (await import('../copies/export.js')).exportProfile(args.profile, args),
  });
  mirror(profile, 'import', {
    run: async (args) => (await import('../copies/import.js')).importProfile(args.archive, args),
  });

  mirror(program, 'snapshot', {
    as: 'backup',
    run: async (args) => (await import('../copies/snapshots.js')).backup(args),
  });

  const voice = program.command('voice').description('run the configured voice commands');
  voice
    .command('listen')
    .description('record until the recorder stops or is interrupted, and print the words')
    .action(async () => (await import('../subcommands/voice.js')).listen());
  voice
    .command('speak')
    .description('speak standard input')
    .action(async () => (await import('../subcommands/voice.js')).speak());
}
