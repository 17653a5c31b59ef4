import type { Capability } from '../capabilities.js';

/** What a form of a command does: report, change something, or nothing that the engine will do. */
export type Verdict = 'read' | 'control' | 'refused';

export interface CommandRow<Name extends string = string, Wing = 'engine' | 'client'> {
  name: Name;
  aliases: readonly string[];
  /** Arguments, as help shows them. */
  usage: string;
  summary: string;
  /** Which wing holds the handler. The engine refuses a client's command. */
  runsIn: Wing;
  verdict: (arg: string) => Verdict;
  /** Whether its `control` forms work during a turn. Reports always do. */
  midTurn: boolean;
  /** What its `control` forms take besides `session:read`. */
  needs: readonly Capability[];
  /** For a form that the engine refuses: what to do instead. */
  hint?: string;
  /** Its arguments take quotes as in a shell, so an unclosed one is an error. */
  splitsLikeShell?: boolean;
}

const CONTROL = ['session:control'] as const;

type Traits = Partial<Pick<CommandRow, 'aliases' | 'verdict' | 'midTurn' | 'needs' | 'hint' | 'splitsLikeShell'>>;

export function inEngine<const Name extends string>(
  name: Name,
  usage: string,
  summary: string,
  traits: Traits = {},
): CommandRow<Name, 'engine'> {
  return {
    name,
    usage,
    summary,
    runsIn: 'engine',
    aliases: [],
    verdict: () => 'control',
    midTurn: false,
    needs: CONTROL,
    ...traits,
  };
}

export function inClient<const Name extends string>(
  name: Name,
  usage: string,
  summary: string,
  traits: Traits = {},
): CommandRow<Name, 'client'> {
  return {
    name,
    usage,
    summary,
    runsIn: 'client',
    aliases: [],
    verdict: () => 'refused',
    midTurn: true,
    needs: CONTROL,
    ...traits,
  };
}

/** For whatever lets more run unasked. */
export const LOOSENS: Traits = { needs: ['session:control', 'session:approve'] };

export const REPORT: Traits = { verdict: () => 'read' };

/** A report when the first word is one of these; '' stands for no arguments. */
export function reportsOn(...verbs: string[]): Traits {
  return { verdict: (arg) => (verbs.includes(splitVerb(arg)[0]) ? 'read' : 'control') };
}

/** The first word in lower case, and the rest as typed. */
export function splitVerb(arg: string): [verb: string, rest: string] {
  const [, verb = '', rest = ''] = /^(\S*)\s*([^]*)$/.exec(arg.trim()) ?? [];
  return [verb.toLowerCase(), rest];
}
