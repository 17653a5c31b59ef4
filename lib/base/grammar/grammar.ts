// What may follow a command's name, as data.
import type { Flag, Parameter } from './parameters.js';

/** One way to call a command. */
export interface Form {
  summary: string;
  /** In order. */
  args?: Record<string, Parameter>;
  /** One with the key of an argument is another way to give that. */
  flags?: Record<string, Flag>;
  /** What follows the verb in the example that an error shows. */
  example?: string;
}

export interface Verb extends Form {
  /** Other words for it. With '' it is meant when nothing is typed. */
  aliases?: readonly string[];
  /** If other words follow than it takes, the whole line is free text: `/queue list the files`. */
  orText?: boolean;
  isHidden?: boolean;
}

/** With `verbs`, its `flags` hold for all of them. A verb may be several words, or '' for the form without one. */
export interface Grammar<Each extends Verb = Verb> extends Form {
  verbs?: Record<string, Each>;
}

type ValuesOf<Parameters> = {
  [Key in keyof Parameters]: Parameters[Key] extends Parameter<infer Value> ? Value : never;
};
type Own<F> = (F extends { args: infer Args } ? ValuesOf<Args> : unknown) &
  (F extends { flags: infer Flags } ? ValuesOf<Flags> : unknown);

/** What a handler gets: the verb, and each argument and flag under its key. */
export type Parsed<G> = G extends { verbs: infer Verbs }
  ? { [Name in keyof Verbs]: { verb: Name } & Own<Verbs[Name]> & Own<G> }[keyof Verbs]
  : { verb: '' } & Own<G>;

/** Each form under its verb, with the flags that all share. */
export function formsOf<Each extends Verb>({ verbs, flags, args, summary, example }: Grammar<Each>) {
  return Object.entries(verbs ?? { '': { summary, args, example } as Each }).map(([verb, form]) => ({
    ...form,
    verb,
    args: form.args ?? {},
    flags: { ...form.flags, ...flags },
  }));
}

export type FullForm<Each extends Verb = Verb> = ReturnType<typeof formsOf<Each>>[number];
