// The one table of slash commands, a file for each family. Help, dispatch and the man page derive from it.
import { APPROVAL_COMMANDS } from './commands/approvals.js';
import { BOARD_COMMANDS } from './commands/board.js';
import { CHANGE_COMMANDS } from './commands/changes.js';
import { CONTEXT_COMMANDS } from './commands/context.js';
import { CRON_COMMANDS } from './commands/cron.js';
import { MODEL_COMMANDS } from './commands/models.js';
import { DISPLAY_COMMANDS } from './commands/display.js';
import { QUEUE_COMMANDS } from './commands/queue.js';
import { HOUSEKEEPING_COMMANDS } from './commands/housekeeping.js';
import { REPORT_COMMANDS } from './commands/reports.js';
import { splitVerb } from './commands/row.js';
import { SESSION_COMMANDS } from './commands/session.js';
import { SKILL_COMMANDS } from './commands/skills.js';
import { STANDING_COMMANDS } from './commands/standing.js';
import { TOOL_COMMANDS } from './commands/tools.js';

export const COMMAND_FAMILIES = {
  Session: SESSION_COMMANDS,
  'Beside the turn': QUEUE_COMMANDS,
  'Standing work': STANDING_COMMANDS,
  Context: CONTEXT_COMMANDS,
  Model: MODEL_COMMANDS,
  Approvals: APPROVAL_COMMANDS,
  Tools: TOOL_COMMANDS,
  'Skills and learning': SKILL_COMMANDS,
  Scheduling: CRON_COMMANDS,
  Board: BOARD_COMMANDS,
  Changes: CHANGE_COMMANDS,
  Display: DISPLAY_COMMANDS,
  Housekeeping: HOUSEKEEPING_COMMANDS,
  Reports: REPORT_COMMANDS,
};

export const COMMANDS = Object.values(COMMAND_FAMILIES).flat();

export type Command = (typeof COMMANDS)[number];
export type CommandName<Wing extends Command['runsIn']> = Extract<Command, { runsIn: Wing }>['name'];

export interface Invocation {
  /** As typed, but in lower case and without the slash. */
  name: string;
  arg: string;
  command: Command | undefined;
}

/** The leading slash is optional. */
export function parseInvocation(line: string): Invocation {
  const [name, arg] = splitVerb(line.trim().replace(/^\//, ''));
  return { name, arg, command: COMMANDS.find((row) => row.name === name || row.aliases.includes(name)) };
}

/** Tells `/help` from a message that starts with a path, such as `/etc/hosts is wrong`. */
export function looksLikeCommand(text: string): boolean {
  return /^\/(?!\.)[\p{L}\p{N}._-]+(\s|$)/u.test(text);
}
