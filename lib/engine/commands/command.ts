import type { Values } from '../../base/grammar/parse.js';
import type { Capability } from '../../protocol/capabilities.js';
import { badArguments } from '../../protocol/errors.js';
import type { Result } from '../../protocol/methods.js';
import type { Directive, Question } from '../../protocol/shapes.js';
import type { Args, CommandName, Invocation } from '../../protocol/commands.js';
import type { Session } from '../agent/session/session.js';
import type { RunningWork } from '../agent/running-work.js';

/** The connection that a command came through. */
export interface Caller {
  capabilities: ReadonlySet<Capability>;
  /** It can answer a question. */
  attends: boolean;
  isDraining: boolean;
  engine: { readonly work: RunningWork; status(): Promise<Result<'gateway.status'>> };
}

export interface CommandCall {
  caller: Caller;
  /** What followed the name, as typed, to show. */
  arg: string;
  session: Session;
  commands: SessionCommands;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
}

/** A command returns its output; it never prints. `own` is what its feature keeps for the session. */
export type CommandHandler<Name extends CommandName<'engine'>, Own = void> = (
  call: CommandCall & { args: Args<Name> },
  own: Own,
) => Answer;

type Answer = string | Directive | Promise<string | Directive>;
type AnyHandler = (call: CommandCall & { args: Values }) => Answer;

export type Handlers = Partial<Record<CommandName<'engine'>, AnyHandler>>;

/** Handlers that a module exports under their commands' names. It loads when one of them is first used. */
export function lazyHandlers<Name extends CommandName<'engine'>, Own = void>(
  load: () => Promise<NoInfer<{ [Each in Name]: CommandHandler<Each, Own> }>>,
  names: Name[],
  own?: Own,
): Handlers {
  const handlerOf = (name: Name) => async (call: CommandCall) => (await load())[name](call as never, own as Own);
  return Object.fromEntries(names.map((name) => [name, handlerOf(name)]));
}

/** A slash command that is not built in. It may run during a turn, and yields its name to a built-in one. */
export interface AddedCommand {
  /** In lower case, without the slash. */
  name: string;
  /** The heading that /help lists it under. */
  family: string;
  usage: string;
  summary: string;
  /** It does something itself, and so takes `session:control`. Otherwise it only makes a message to submit. */
  isControl?: boolean;
  /** The catalog lists it among the skills, and /help only counts it. */
  isSkill?: boolean;
  run(arg: string, signal: AbortSignal): Promise<string | Directive>;
}

/** A built-in command that was accepted, and is about to run. */
export interface ObservedCommand {
  command: string;
  alias_used: string;
  args_raw: string;
}

/** How a feature takes part in a session's commands. */
export interface CommandSource {
  /** For commands of the table in `protocol/`. */
  handlers?: Handlers;
  /** Of two with one name, that of the feature wired first wins. */
  addedCommands?(): readonly AddedCommand[];
  /** Awaited before a name that is not built in is looked up, or commands are listed. It must be bounded. */
  loadCommands?(): Promise<void>;
  /** What an alias stands for. Anything else comes back as it is. */
  followAliases?(typed: Invocation): Invocation;
  /** It only observes. The command waits for it, so it must be bounded. */
  beforeCommand?(observed: ObservedCommand): Promise<void>;
}

/** The commands of one session, from all sources. */
export interface SessionCommands {
  handlerOf(name: CommandName<'engine'>): AnyHandler;
  loadAdded(): Promise<AddedCommand[]>;
  followAliases(typed: Invocation): Invocation;
  observe(observed: ObservedCommand): Promise<void>;
}

/** True only if the user says yes. With nobody to ask, the refusal names `--yes`. */
export async function confirm(
  { session, signal, caller }: CommandCall,
  question: Pick<Question, 'title' | 'question' | 'diff' | 'loosens'>,
): Promise<boolean> {
  const settlement = caller.attends ? await session.prompts.ask({ kind: 'confirm', ...question }, signal) : undefined;
  if (!settlement || settlement.outcome === 'unattended')
    throw badArguments(`${question.question} Nobody can confirm here; add --yes.`);
  return settlement.outcome === 'answered' && settlement.answer.text === 'yes';
}
