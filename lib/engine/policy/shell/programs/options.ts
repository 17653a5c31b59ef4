import type { Arg } from '../../survey.js';

/** What follows an option: nothing, a value, a file that is read, or a value only when it is attached. */
type Takes = '' | ':' | '<' | '?';

export type OptionSpec = ReadonlyMap<string, Takes>;

/** Letters as for getopt, and long names parted by spaces; each may end in `:`, `<` or `?`. `#` allows `-5`. */
export function spec(short: string, long = ''): OptionSpec {
  const entries = (text: string, pattern: RegExp, dashes: string) =>
    [...text.matchAll(pattern)].map(([, name, takes]) => [`${dashes}${name}`, takes as Takes] as const);
  return new Map([...entries(short, /([^\s:<?])([:<?]?)/g, '-'), ...entries(long, /([^\s:<?]+)([:<?]?)/g, '--')]);
}

export interface Option {
  name: string;
  value?: Arg;
  /** The value names a file that is read. */
  reads?: boolean;
  /** Where options end at the first operand, as on macOS, the value is an operand itself. */
  late?: boolean;
}

export interface Parsed {
  options: Option[];
  operands: Arg[];
  /** The first argument that is not known to be safe. */
  problem?: Arg;
}

/** With `inOrder`, options end at the first operand, as they do for a program that runs another. */
export function parseOptions(args: Arg[], known: OptionSpec, inOrder = false): Parsed {
  const options: Option[] = [];
  const operands: Arg[] = [];
  const done = (rest: Arg[]) => ({ options, operands: [...operands, ...rest] });

  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as Arg;
    const fail = (problem = arg) => ({ options, operands, problem });
    const text = arg.value;
    if (!arg.known) return fail();
    if (text === '--') return done(args.slice(at + 1));
    if (text === '-' || !text.startsWith('-')) {
      if (inOrder) return done(args.slice(at));
      operands.push(arg);
      continue;
    }
    if (known.has('-#') && /^-\d+$/.test(text)) continue;

    for (const [name, attached] of split(text, known)) {
      const takes = known.get(name);
      if (takes === undefined || (takes === '' && attached !== undefined)) return fail();
      const separate = attached === undefined && (takes === ':' || takes === '<');
      const value = separate ? args[++at] : attached === undefined ? undefined : { ...arg, value: attached };
      // Should a program take the option without a value, this value would be an option that nobody checked.
      const optionLike = separate && name !== '-e' && name !== '--regexp' && /^-[-a-zA-Z]/.test(value?.value ?? '');
      if (optionLike || (value && (!value.known || value.many))) return fail(value);
      options.push({ name, value, reads: takes === '<', late: separate && operands.length > 0 && name.length === 2 });
    }
  }
  return done([]);
}

function split(text: string, known: OptionSpec): [name: string, attached?: string][] {
  if (text.startsWith('--')) {
    const equals = text.indexOf('=');
    return [equals < 0 ? [text] : [text.slice(0, equals), text.slice(equals + 1)]];
  }
  const found: [string, string?][] = [];
  for (let at = 1; at < text.length; at++) {
    const name = `-${text[at]}`;
    if (known.get(name) && at + 1 < text.length) return [...found, [name, text.slice(at + 1)]];
    found.push([name]);
  }
  return found;
}

export const has = ({ options }: Parsed, ...names: string[]) => options.some(({ name }) => names.includes(name));

export const valuesFor = ({ options }: Parsed, ...names: string[]): Arg[] =>
  options.flatMap(({ name, value }) => (value && names.includes(name) ? [value] : []));

/** Looks for an option among arguments that were not parsed: a letter in any cluster, or any start of a long name. */
export function mentionsOption(args: Arg[], letters: string, ...names: string[]): boolean {
  for (const { value } of args) {
    if (value === '--') break;
    if (/^-[a-zA-Z0-9]/.test(value) && Array.from(letters).some((letter) => value.includes(letter))) return true;
    const long = /^--([^=]+)/.exec(value)?.[1];
    if (long && names.some((name) => name.startsWith(long))) return true;
  }
  return false;
}

/** The arguments that are not options, for a program whose options were not parsed. */
export function looseOperands(args: Arg[]): Arg[] {
  const end = args.findIndex((arg) => arg.value === '--');
  return args.filter((arg, at) => (end >= 0 && at > end) || !arg.value.startsWith('-'));
}
