import { type CommandName, parseInvocation } from '../../protocol/commands.js';
import { RequestError } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import type { Session } from '../agent/session.js';
import { help } from './help.js';

type Handler = (arg: string, session: Session) => Directive | Promise<Directive>;

const HANDLERS: Record<CommandName<'engine'>, Handler> = { help };

export async function runCommand(line: string, session: Session): Promise<Directive> {
  const { name, arg, command } = parseInvocation(line);
  if (!command) throw new RequestError('unsupported_command', `There is no command /${name}; /help lists them.`);
  if (command.runsIn === 'client') {
    throw new RequestError('unsupported_command', `/${command.name} belongs to the screen; run it there.`);
  }
  return HANDLERS[command.name](arg, session);
}
