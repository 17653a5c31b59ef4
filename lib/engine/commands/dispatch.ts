import { parseInvocation } from '../../protocol/commands.js';
import { RequestError } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import type { Session } from '../agent/session.js';
import { HANDLERS } from './handlers.js';

export async function runCommand(line: string, session: Session): Promise<Directive> {
  const { name, arg, command } = parseInvocation(line);
  if (!command) {
    const added = session.addedCommands.find((each) => each.name === name);
    if (!added) throw new RequestError('unsupported_command', `There is no command /${name}; /help lists them.`);
    return asDirective(await added.run(arg, session.untilInterrupted));
  }
  if (command.runsIn === 'client') {
    throw new RequestError('unsupported_command', `/${command.name} belongs to the screen; run it there.`);
  }

  const run = async (signal: AbortSignal) => HANDLERS[command.name]({ arg, session, signal });
  const needsIdle = command.verdict(arg) === 'control' && !command.midTurn;
  if (needsIdle && session.state.running) {
    return { type: 'exec', output: `/${command.name} cannot run during a turn; wait for it to end, or stop it.` };
  }
  return asDirective(await (needsIdle ? session.occupy(run) : run(session.untilInterrupted)));
}

function asDirective(result: string | Directive): Directive {
  return typeof result === 'string' ? { type: 'exec', output: result } : result;
}
