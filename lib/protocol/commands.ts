// The one table of slash commands. Help, dispatch and the man page derive from it.

export interface CommandRow {
  name: string;
  aliases: readonly string[];
  /** Arguments, as help shows them. */
  usage: string;
  summary: string;
  /** Which wing holds the handler. The engine refuses a client's command. */
  runsIn: 'engine' | 'client';
}

export const COMMANDS = [
  {
    name: 'help',
    aliases: [],
    usage: '[text]',
    summary: 'List commands, or those that mention text',
    runsIn: 'engine',
  },
  {
    name: 'new',
    aliases: ['reset'],
    usage: '[title]',
    summary: 'Start a fresh session; this one stays saved',
    runsIn: 'client',
  },
  { name: 'quit', aliases: ['exit'], usage: '', summary: 'Leave; the session stays saved', runsIn: 'client' },
] as const satisfies readonly CommandRow[];

export type Command = (typeof COMMANDS)[number];
export type CommandName<Wing extends CommandRow['runsIn']> = Extract<Command, { runsIn: Wing }>['name'];

export interface Invocation {
  /** As typed, without the slash. */
  name: string;
  arg: string;
  command: Command | undefined;
}

/** The leading slash is optional. */
export function parseInvocation(line: string): Invocation {
  const [, name = '', arg = ''] = /^\/?(\S*)\s*([^]*)$/.exec(line.trim()) ?? [];
  const wanted = name.toLowerCase();
  const command = COMMANDS.find((row: CommandRow) => row.name === wanted || row.aliases.includes(wanted));
  return { name, arg, command };
}

/** Tells `/help` from a message that starts with a path, such as `/etc/hosts is wrong`. */
export function looksLikeCommand(text: string): boolean {
  return /^\/[\w-]+(\s|$)/.test(text);
}
