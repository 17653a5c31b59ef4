import type { Capability } from '../../protocol/capabilities.js';
import { badArguments } from '../../protocol/errors.js';
import type { Result } from '../../protocol/methods.js';
import type { Directive, Question } from '../../protocol/shapes.js';
import type { Session } from '../agent/session/session.js';

/** The connection that a command came through. */
export interface Caller {
  capabilities: ReadonlySet<Capability>;
  /** It can answer a question. */
  attends: boolean;
  isDraining: boolean;
  engine: { status(): Promise<Result<'gateway.status'>> };
}

export interface CommandCall {
  caller: Caller;
  arg: string;
  session: Session;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
}

/** A command returns its output; it never prints. */
export type CommandHandler = (call: CommandCall) => string | Directive | Promise<string | Directive>;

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

/** Takes `--yes` or `-y` out of the arguments. */
export function takeYes(arg: string): { rest: string; yes: boolean } {
  const rest = arg.replace(/(?:^|\s+)(?:--yes|-y)(?=\s|$)/g, '');
  return { rest: rest.trim(), yes: rest !== arg };
}
