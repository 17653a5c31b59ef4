// Reads what was typed after a command's name into typed values.
import { clipEnd } from '../clip.js';
import { leadingDuration } from '../duration.js';
import { UsageError } from '../errors.js';
import { escapeRegExp } from '../escape.js';
import { takeTypedWord, takeWord, unquote } from '../shell-words.js';
import { formsOf, type FullForm, type Grammar, type Verb } from './grammar.js';
import { type Flag, flagName, type Parameter } from './parameters.js';

const FLAG = /^(--[a-z][a-z-]*|-[a-z])(?:(=)|\s+|$)/i;
const END_OF_FLAGS = /^--(\s+|$)/;
const MAX_QUOTED = 60;

/** The words given for each argument and flag. */
export type Given = Map<string, string[]>;
export type Values = { verb: string } & Record<string, unknown>;

/** With a `problem`, `form` is the one that seems to be meant, if any. */
export type Reading<Each extends Verb> =
  { form: FullForm<Each>; values: Values; problem?: undefined } | { form: FullForm<Each> | undefined; problem: string };

const isFree = ({ takes }: Parameter) => takes === 'text' || takes === 'phrase';
const quoted = (word: string) => `"${clipEnd(word, MAX_QUOTED)}"`;

export function parse<Each extends Verb>(grammar: Grammar<Each>, line: string): Reading<Each> {
  const forms = formsOf(grammar);
  const verbless = forms.find(({ verb }) => verb === '');
  const found = findVerb(grammar, line);
  if (found) {
    const reading = read(found.form, found.rest);
    const isText = reading.problem && found.form.orText && /[^\d\s-]/.test(found.rest);
    if (!isText) return reading;
  }
  if (verbless && (!grammar.verbs || Object.keys(verbless.args).length > 0 || !afterFlags(grammar, line)))
    return read(verbless, line.trim(), grammar.verbs !== undefined);
  const [word] = takeTypedWord(afterFlags(grammar, line));
  return { form: undefined, problem: `There is no ${FLAG.test(word) ? 'option' : 'verb'} ${quoted(word)}.` };
}

/** The longest verb that the line starts with. `rest` is the line without it. */
export function findVerb<Each extends Verb>(grammar: Grammar<Each>, line: string) {
  const tail = afterFlags(grammar, line);
  const flags = line.trim().slice(0, line.trim().length - tail.length);
  const [best] = formsOf(grammar)
    .flatMap((form) => [...(form.verb ? [form.verb] : []), ...(form.aliases ?? [])].map((name) => ({ form, name })))
    .flatMap(({ form, name }) => {
      const match = new RegExp(name ? `^${escapeRegExp(name).replaceAll(' ', '\\s+')}(\\s+|$)` : '^$', 'i').exec(tail);
      return match ? [{ form, name, rest: flags + tail.slice(match[0].length) }] : [];
    })
    .sort((one, other) => other.name.length - one.name.length);
  return best;
}

/** The flags that all verbs share may come before the verb. */
export function afterFlags({ flags = {} }: Grammar, line: string): string {
  const reader = new Reader({ args: {}, flags }, line.trim());
  try {
    while (reader.declaredFlag()) reader.takeFlag();
  } catch {
    // Reading the whole line will say what is wrong.
  }
  return reader.rest;
}

function read<Each extends Verb>(form: FullForm<Each>, line: string, followsVerbs = false): Reading<Each> {
  try {
    return { form, values: valuesOf(form, new Reader(form, line, followsVerbs).takeAll()) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { form, problem: error.message };
  }
}

/** Also for words that something else has sorted, as commander does for the shell. */
export function valuesOf({ verb, args, flags }: FullForm, given: Given): Values {
  const values: Values = { verb };
  for (const [key, parameter] of Object.entries({ ...flags, ...args })) {
    const typed = (given.get(key) ?? []).map((word) => {
      if (!word && parameter.takes === 'text') throw new UsageError(`${parameter.label} is missing.`);
      const value = parameter.read(word);
      if (value === undefined) throw new UsageError(`${quoted(word)} is not ${parameter.expects}.`);
      return value;
    });
    if (typed.length > 0) values[key] = parameter.isMany ? typed : typed.at(-1);
    else if (!parameter.isOptional) throw new UsageError(`${parameter.label} is missing.`);
  }
  return values;
}

/** Sorts one line's words among a form's arguments and flags. */
class Reader {
  private readonly given: Given = new Map();
  private readonly args: [string, Parameter][];
  private readonly flags: [string, Flag][];
  /** The first argument that may still take a word. */
  private next = 0;
  private takesFlags: boolean;
  private takesChoices = true;

  constructor(
    { args, flags }: Pick<FullForm, 'args' | 'flags'>,
    public rest: string,
    /** `--` also says that what follows is no verb. */
    private readonly followsVerbs = false,
  ) {
    this.args = Object.entries(args);
    this.flags = Object.entries(flags);
    this.takesFlags = this.flags.length > 0 || !this.args.some(([, parameter]) => isFree(parameter));
  }

  takeAll(): Given {
    while (this.rest) {
      if (this.takesChoices && (this.takesFlags || this.followsVerbs) && END_OF_FLAGS.test(this.rest)) {
        this.rest = this.rest.replace(END_OF_FLAGS, '');
        this.takesFlags = this.takesChoices = false;
      } else if (this.declaredFlag() || this.isStrayFlag()) this.takeFlag();
      else this.takeArgument();
    }
    for (const [key, parameter] of this.args) {
      const pieces = isFree(parameter) && this.given.get(key);
      if (pieces) this.given.set(key, [pieces.join(' ')]);
    }
    return this.given;
  }

  declaredFlag(): [string, Flag] | undefined {
    const name = this.takesFlags && FLAG.exec(this.rest)?.[1]?.toLowerCase();
    return this.flags.find(([key, { short }]) => name === flagName(key) || (short && name === `-${short}`));
  }

  takeFlag(): void {
    const [whole = '', name, equals] = FLAG.exec(this.rest) ?? [];
    const [key, flag] = this.declaredFlag() ?? [];
    if (!key || !flag) throw new UsageError(`There is no option ${name}.`);
    this.rest = this.rest.slice(whole.length);
    if (flag.takes === 'switch') {
      if (equals) throw new UsageError(`${name} takes no value.`);
      return this.add(key, '');
    }
    if (equals && !/^\S/.test(this.rest)) {
      this.rest = this.rest.trimStart();
      return this.add(key, '');
    }
    if (!this.rest || (!equals && this.declaredFlag())) throw new UsageError(`${name} takes a value.`);
    // The last of two values counts, unless that would drop a sentence or an argument.
    if (this.given.has(key) && (isFree(flag) || this.args.some(([other]) => other === key)))
      throw new UsageError(`${name} is given twice.`);
    this.add(key, isFree(flag) ? unquote(this.take(flag)) : this.take(flag));
  }

  private isStrayFlag(): boolean {
    return this.takesFlags && this.rest.startsWith('--') && FLAG.test(this.rest);
  }

  /** A choice takes its word wherever it stands. Any other word goes to the first argument that can read it. */
  private takeArgument(): void {
    const [typed] = takeTypedWord(this.rest);
    const open = this.args.filter(
      ([key, parameter]) => !this.given.has(key) || parameter.isMany || (isFree(parameter) && !this.isFlag(key)),
    );
    const isAhead = (entry: [string, Parameter]) => this.args.indexOf(entry) >= this.next;
    const chooses = ([, { takes, read }]: [string, Parameter]) =>
      takes === 'choice' && this.takesChoices && read(typed) !== undefined;
    const fits = ([, parameter]: [string, Parameter]) =>
      !parameter.isOptional ||
      (parameter.takes === 'duration' && leadingDuration(this.rest)) ||
      (parameter.takes !== 'choice' && parameter.read(typed) !== undefined);
    const ahead = open.filter(isAhead);
    const entry = ahead.find(chooses) ?? ahead.find(fits) ?? open.find(chooses) ?? open.find(fits) ?? ahead[0];
    if (!entry) throw new UsageError(`${quoted(typed)} is a word too many.`);
    const [key, parameter] = entry;
    this.next = this.args.indexOf(entry);
    this.add(key, this.take(parameter));
  }

  private take({ takes }: Parameter): string {
    const line = this.rest;
    const taken = () => line.slice(0, line.length - this.rest.length).trimEnd();
    if (takes === 'text' || takes === 'phrase') {
      if (takes === 'phrase' && /^"[^"]*$/.test(line)) takeWord(line);
      do this.rest = this.takesFlags ? takeTypedWord(this.rest)[1] : '';
      while (this.rest && !this.declaredFlag() && !(takes === 'phrase' && this.isStrayFlag()));
      return takes === 'phrase' ? unquote(taken()) : taken();
    }
    const spelledOut = takes === 'duration' && leadingDuration(line);
    const [word, rest] = spelledOut || takeWord(line);
    this.rest = rest;
    return typeof word === 'string' ? word : taken().replace(/\s+/g, ' ');
  }

  private isFlag(key: string): boolean {
    return this.flags.some(([other]) => other === key);
  }

  private add(key: string, word: string): void {
    const words = this.given.get(key) ?? [];
    words.push(word);
    this.given.set(key, words);
  }
}
