import type { ParsedScript } from 'unbash';
import type { Span } from '../situation.js';
import type { Arg, Command, Risk, Survey } from '../survey.js';
import type { Outcome, Scope } from './scope.js';

export interface Located {
  pos: number;
  end: number;
}

/** Where in a script the walk is. */
export interface Context {
  survey: Survey;
  /** Maps a node to the original text. Where a payload was decoded, all of it maps to the word that held it. */
  locate: (node: Located) => Span;
  /** The wrapper or shell whose payload this is. */
  parent: Command | undefined;
  /** The text on standard input, when the script itself spells it out. */
  stdin: string | undefined;
  depth: number;
  walker: Walker;
}

/** The way back into the walk, for words and programs that hold scripts. */
export interface Walker {
  substitution(script: ParsedScript | undefined, holder: Located, scope: Scope, context: Context): void;
  payload(words: Arg[], scope: Scope, context: Context): Outcome;
  /** Notes that the shell may skip what follows, as after `break` or a failed expansion. */
  mayJump(scope: Scope): void;
  /** Counts work against the limits; a command costs about 1. */
  step(context: Context, cost?: number): void;
}

export function flagNode(context: Context, kind: Risk['kind'], reason: string, node: Located): void {
  context.survey.flag(kind, reason, { span: context.locate(node), command: context.parent });
}
