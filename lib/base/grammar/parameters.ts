// The kinds of argument and flag that a command can declare. One that is not given has the value undefined.
import { DAY_MS, parseDuration } from '../duration.js';

export interface Parameter<Value = unknown> {
  /** How much of the line it takes. A `switch` takes none. */
  takes: 'word' | 'choice' | 'duration' | 'text' | 'phrase' | 'switch';
  /** Stands for it in a usage. */
  label: string;
  /** Undefined for a word that will not do. */
  read: (word: string) => unknown;
  /** What `read` wants, to follow "is not". */
  expects?: string;
  /** The words that completion offers. */
  choices?: readonly string[];
  isOptional?: boolean;
  isMany?: boolean;
  /** It works, but help leaves it out. */
  isHidden?: boolean;
  /** Never set; it carries the type. */
  value?: [Value];
}

export interface Flag<Value = unknown> extends Parameter<Value> {
  summary: string;
  /** The letter of its short form. */
  short?: string;
  /** With it the command changes nothing. */
  reports?: boolean;
}

const asGiven = (given: string) => given;

export function value<Value>(label: string, expects: string, read: (word: string) => Value | undefined) {
  return { takes: 'word', label, expects, read } as Parameter<Value>;
}

export const word = (label: string): Parameter<string> => ({ takes: 'word', label, read: asGiven });

/** The rest of the line as typed, less any flag that the command declares. */
export const text = (label = 'TEXT'): Parameter<string> => ({ takes: 'text', label, read: asGiven });

/** The same for a name or a path, which may also be quoted as a whole. A flag that is not declared is a mistake. */
export const phrase = (label: string): Parameter<string> => ({ takes: 'phrase', label, read: asGiven });

export function integer(label = 'N', least = -Infinity): Parameter<number> {
  const expects = least === -Infinity ? 'a whole number' : `a whole number from ${least} up`;
  return value(label, expects, (given) =>
    /^-?\d{1,9}$/.test(given) && Number(given) >= least ? Number(given) : undefined,
  );
}

export const count = (label = 'N') => integer(label, 1);

/** One of these words, in any case, or another word for one. */
export function choice<const Word extends string>(
  choices: readonly Word[],
  synonyms: Record<string, NoInfer<Word>> = {},
): Parameter<Word> {
  const known = new Map([...choices.map((each) => [each, each] as const), ...Object.entries(synonyms)]);
  const read = (given: string) => known.get(given.toLowerCase());
  const expects = choices.length > 1 ? `one of ${choices.join(', ')}` : `"${choices[0]}"`;
  return { takes: 'choice', label: choices.join('|'), choices, expects, read };
}

/** In milliseconds. It may be several words, such as `every 5 minutes`. */
export function duration(label: string): Parameter<number> {
  return { takes: 'duration', label, expects: 'a length of time, such as 90s, 1.5h or 2 days', read: parseDuration };
}

/** A duration where a bare number counts days. */
export function days(label = 'DAYS'): Parameter<number> {
  const read = (given: string) => {
    const ms = parseDuration(/^\d+$/.test(given) ? `${given}d` : given);
    return ms && ms < 100_000 * DAY_MS ? ms : undefined;
  };
  return { takes: 'duration', label, expects: 'a number of days above 0, or a length of time such as 2w', read };
}

export function optional<Value>(parameter: Parameter<Value>): Parameter<Value | undefined> {
  return { ...parameter, isOptional: true };
}

export function hidden<Value>(parameter: Parameter<Value>): Parameter<Value | undefined> {
  return { ...parameter, isOptional: true, isHidden: true };
}

/** An argument that takes every word left, or a flag that may be repeated. */
export function many<Value>(parameter: Parameter<Value>): Parameter<Value[]> {
  return { ...parameter, isMany: true } as Parameter as Parameter<Value[]>;
}

type FlagTraits = Pick<Flag, 'short' | 'reports' | 'isHidden'>;

/** A flag with a value. Its key is its name: `addSkill` is `--add-skill`. */
export function flag<Value>(
  parameter: Parameter<Value>,
  summary: string,
  traits?: FlagTraits,
): Flag<Value | undefined> {
  return { ...optional(parameter), summary, ...traits };
}

export function toggle(summary: string, traits?: FlagTraits): Flag<boolean | undefined> {
  return flag<boolean>({ takes: 'switch', label: '', read: () => true }, summary, traits);
}

export const flagName = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
