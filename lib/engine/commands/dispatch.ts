import { withNote } from '../secrets/notes.js';
import { requireCapabilities } from '../../protocol/capabilities.js';
import {
  type Command,
  type CommandName,
  helpFor,
  type Invocation,
  meaningOf,
  parseInvocation,
} from '../../protocol/commands.js';
import { lineFor } from '../../protocol/commands/habits.js';
import { badArguments, RequestError } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import type { Session } from '../agent/session/session.js';
import type { AddedCommand, CommandCall, SessionCommands } from './command.js';

export type Origin = Pick<CommandCall, 'session' | 'commands' | 'caller'>;

/** Permission is checked before support, so that a refusal tells nothing to a caller who may not ask. */
export async function runCommand(line: string, origin: Origin): Promise<Directive> {
  let invocation: Resolved = parseInvocation(line);
  if (!invocation.command) {
    await origin.session.refreshConfig();
    invocation = await resolveCommand(invocation, origin.commands);
  }
  const { command } = invocation;
  const result = await (command ? runBuiltIn(command, invocation, origin) : runAdded(invocation, origin));
  return typeof result === 'string' ? { type: 'exec', output: result } : result;
}

type Resolved = Invocation & { added?: AddedCommand };

/** A built-in comes first, then the user's own commands, and last a name from another program. */
export async function resolveCommand(typed: Invocation, commands: SessionCommands): Promise<Resolved> {
  const meant = commands.followAliases(typed);
  if (meant.command) return meant;
  const { name, arg } = meant;
  const all = await commands.loadAdded();
  const added = all.find((each) => each.name === name) ?? all.find((each) => each.name === name.replaceAll('_', '-'));
  const line = added ? undefined : lineFor(name, arg);
  return line ? parseInvocation(line) : { ...meant, added };
}

/** For a built-in that the client runs itself. Undefined if observers are not to hear of it. */
export function observeCommand(line: string, { session, commands, caller }: Origin): (() => Promise<void>) | undefined {
  const invocation = parseInvocation(line);
  const { command, arg } = invocation;
  if (!command || caller.isDraining) return undefined;
  const { verdict, mistake } = meaningOf(command, arg);
  if (verdict !== 'refused' || mistake || (command.requests && !caller.capabilities.has(command.requests)))
    return undefined;
  return isObserved(command, session) ? () => observe(command, invocation, commands) : undefined;
}

async function runBuiltIn(
  command: Command,
  invocation: Invocation,
  { session, commands, caller }: Origin,
): Promise<string | Directive> {
  const { arg } = invocation;
  const { verdict, needs, args, mistake } = meaningOf(command, arg);
  if (mistake && arg && verdict !== 'refused') throw badArguments(mistake);
  requireCapabilities(caller.capabilities, needs);
  if (verdict === 'refused') {
    throw new RequestError(
      'unsupported_command',
      (arg && mistake) || (command.hint ?? `/${command.name} belongs to the screen; run it there.`),
      undefined,
      { command: command.runsIn === 'client' ? `/${invocation.name} ${arg}`.trim() : undefined },
    );
  }
  // Answers help a draining engine to finish.
  if (caller.isDraining && needs.some((need) => need !== 'session:approve')) throw drainingError();
  const needsIdle = verdict === 'control' && !command.midTurn;
  if (needsIdle && session.state.running)
    return `/${command.name} cannot run during a turn; wait for it to end, or /stop it.`;
  // The name alone asks how it is used.
  if (!args) return helpFor(command.name);

  // Only a look leaves the count of what was spent unattended as it is.
  if (needs.some((need) => need !== 'session:read')) session.meter.noteInput();
  const isHeard = isObserved(command, session);
  const run = async (signal: AbortSignal) => {
    // Answers name settings to change, so each command sees them afresh.
    await session.refreshConfig();
    if (isHeard) await observe(command, invocation, commands);
    return commands.handlerOf(command.name as CommandName<'engine'>)({ args, arg, session, commands, caller, signal });
  };
  return needsIdle ? session.activity.occupy(`/${command.name}`, run) : run(session.activity.untilInterrupted);
}

async function runAdded(
  { name, arg, added }: Resolved,
  { session, commands, caller }: Origin,
): Promise<string | Directive> {
  requireCapabilities(caller.capabilities, [!added || added.isControl ? 'session:control' : 'session:submit']);
  if (!added)
    throw new RequestError('unsupported_command', await (await import('./help.js')).answerUnknown(name, commands));
  if (caller.isDraining) throw drainingError();
  const signal = session.activity.untilInterrupted;
  const result = await added.run(arg, signal);
  if (typeof result === 'string' || result.type === 'exec') return result;
  // A skill, a plugin or a server wrote it.
  return {
    ...result,
    message: withNote(await (await session.secrets()).apply(result.message, { typed: arg, signal })),
  };
}

function isObserved({ isUrgent }: Command, session: Session): boolean {
  return !(isUrgent && session.state.running);
}

function observe(command: Command, { name, arg }: Invocation, commands: SessionCommands): Promise<void> {
  return commands.observe({ command: command.name, alias_used: name, args_raw: arg });
}

function drainingError(): RequestError {
  return new RequestError('runtime_draining', 'The engine is shutting down; only reports and answers work now.');
}
