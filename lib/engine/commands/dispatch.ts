import { requireCapabilities } from '../../protocol/capabilities.js';
import { parseInvocation } from '../../protocol/commands.js';
import { RequestError } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import type { CommandCall } from './command.js';
import { HANDLERS } from './handlers.js';

/** Permission is checked before support, so that a refusal tells nothing to a caller who may not ask. */
export async function runCommand(
  line: string,
  { session, caller }: Pick<CommandCall, 'session' | 'caller'>,
): Promise<Directive> {
  const { name, arg, command } = parseInvocation(line);
  const added = command ? undefined : session.addedCommands.find((each) => each.name === name);
  if (added) {
    requireCapabilities(caller.capabilities, ['session:submit']);
    return asDirective(await added.run(arg, session.untilInterrupted));
  }
  const verdict = command?.verdict(arg) ?? 'refused';
  if (verdict !== 'read') requireCapabilities(caller.capabilities, command?.needs ?? ['session:control']);
  if (!command) throw new RequestError('unsupported_command', `There is no command /${name}; /help lists them.`);
  if (command.runsIn === 'client' || verdict === 'refused') {
    throw new RequestError(
      'unsupported_command',
      command.hint ?? `/${command.name} belongs to the screen; run it there.`,
    );
  }
  // Answers help a draining engine to finish.
  if (caller.isDraining && verdict !== 'read' && command.needs.includes('session:control')) {
    throw new RequestError('runtime_draining', 'The engine is shutting down; only reports and answers work now.');
  }

  const run = async (signal: AbortSignal) => HANDLERS[command.name]({ arg, session, caller, signal });
  const needsIdle = verdict === 'control' && !command.midTurn;
  if (needsIdle && session.state.running) {
    return { type: 'exec', output: `/${command.name} cannot run during a turn; wait for it to end, or /stop it.` };
  }
  return asDirective(await (needsIdle ? session.occupy(run) : run(session.untilInterrupted)));
}

function asDirective(result: string | Directive): Directive {
  return typeof result === 'string' ? { type: 'exec', output: result } : result;
}
