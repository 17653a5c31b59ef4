// A grammar in words: usages, the error for a mistake, and what completion offers.
import { columns } from '../columns.js';
import { formsOf, type FullForm, type Grammar } from './grammar.js';
import { type Flag, flagName, type Parameter } from './parameters.js';
import { afterFlags, findVerb } from './parse.js';

const MAX_USAGE_LENGTH = 72;

export interface Offer {
  word: string;
  summary?: string;
}

const spaced = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(' ');
const shown = <Each extends { isHidden?: boolean }>(all: Record<string, Each>) =>
  Object.entries(all).filter(([, { isHidden }]) => !isHidden);

export const shownForms = (grammar: Grammar) => formsOf(grammar).filter(({ isHidden }) => !isHidden);

function argUsage({ label, isOptional, isMany }: Parameter): string {
  const name = isMany ? `${label}…` : label;
  return isOptional ? `[${name}]` : name;
}

function flagUsage([key, { label }]: [string, Flag]): string {
  return `[${spaced(flagName(key), label)}]`;
}

/** The verb and its arguments, and then its flags. */
export function formUsage({ verb, args, flags }: FullForm, { withFlags = true } = {}): string {
  const operands = shown(args).map(([, parameter]) => argUsage(parameter));
  return spaced(verb, ...operands, ...(withFlags ? shown(flags).map(flagUsage) : []));
}

/** One short line for the whole command, which says less of each form the more there are. */
export function usageOf(grammar: Grammar): string {
  const forms = shownForms(grammar);
  const [only] = forms;
  if (!grammar.verbs && only) return formUsage(only);
  const alternatives = (describe: (form: FullForm) => string) =>
    forms.map((form) => describe(form).replace(/^\[([^[\]]*)\]$/, '$1')).filter(Boolean);
  const brief = (form: FullForm) => formUsage(form, { withFlags: false });
  const attempts = [
    alternatives((form) => formUsage({ ...form, flags: grammar.verbs?.[form.verb]?.flags ?? {} })),
    alternatives(brief),
    [...new Set(alternatives((form) => form.verb.split(' ')[0] || brief(form)))],
  ].map((each) => each.join(' | '));
  const fitting = attempts.find(({ length }) => length <= MAX_USAGE_LENGTH);
  const verbs = fitting ?? attempts[2]?.slice(0, MAX_USAGE_LENGTH).replace(/[^|]*$/, ' …');
  return spaced(`[${verbs}]`, ...shown(grammar.flags ?? {}).map(flagUsage));
}

/** Every form with its flags, and an example. `prefix` is the command, as the reader would type it. */
export function describeForms(grammar: Grammar, prefix: string): string {
  const flagRows = (flags: Record<string, Flag> = {}, indent = '') =>
    shown(flags).map(([key, { label, summary }]) => [indent + spaced(flagName(key), label), summary]);
  const forms = shownForms(grammar);
  const rows = forms.flatMap((form) => [
    [spaced(prefix, formUsage(form, { withFlags: false })), form.summary],
    ...flagRows(grammar.verbs?.[form.verb]?.flags, '  '),
  ]);
  const example = exampleOf(grammar, undefined, prefix);
  const table = columns([...rows, ...flagRows(grammar.flags, grammar.verbs ? '' : '  ')], '  ');
  return `Usage:\n${table}${example ? `\nFor example: ${example}` : ''}`;
}

function exampleOf(grammar: Grammar, form: Pick<FullForm, 'verb' | 'example'> | undefined, prefix: string) {
  if (!form) return grammar.example && spaced(prefix, grammar.example);
  return form.example === undefined ? undefined : spaced(prefix, form.verb, form.example);
}

/** The problem, and then the right form. */
export function explain(problem: string, grammar: Grammar, verb: string | undefined, prefix: string): string {
  const forms = formsOf(grammar);
  const form = forms.find((each) => each.verb === verb);
  const example = exampleOf(grammar, form, prefix);
  // What was meant is not known, or may be a verb beside this one.
  const family = verb?.includes(' ') ? `${verb.split(' ')[0]} ` : '';
  const others = shownForms(grammar).filter((each) => each.verb.startsWith(family));
  const usage =
    form && !family && (verb || !grammar.verbs)
      ? formUsage(form)
      : others
          .map((each) => formUsage(each, { withFlags: each.verb === verb }))
          .filter(Boolean)
          .join(' | ');
  return `${problem} Use ${spaced(prefix, usage)}${example ? `, as in: ${example}` : '.'}`;
}

/** What may come next after the whole words in `typed`. Flags are offered only once a dash is typed. */
export function offersAfter(grammar: Grammar, typed: string, wantsFlag = false): Offer[] {
  const forms = shownForms(grammar);
  const found = findVerb(grammar, typed);
  const form = found?.name ? found.form : forms.find(({ verb }) => verb === '');
  const flags = shown(form?.flags ?? grammar.flags ?? {});
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  if (wantsFlag) {
    return flags
      .filter(([key, { isMany }]) => isMany || !words.includes(flagName(key)))
      .map(([key, { summary }]) => ({ word: flagName(key), summary }));
  }
  const [, flag] = flags.find(([key, { takes }]) => takes !== 'switch' && flagName(key) === words.at(-1)) ?? [];
  if (flag) return (flag.choices ?? []).map((word) => ({ word }));

  const begun = afterFlags(grammar, typed).toLowerCase().split(/\s+/).filter(Boolean);
  const verbs = forms.flatMap(({ verb, summary }) => {
    const path = verb.split(' ');
    const word = path[begun.length];
    return word && begun.every((each, index) => each === path[index]) ? [{ word, summary }] : [];
  });
  const given = begun.slice(found?.name ? found.name.split(' ').length : 0).filter((word) => !word.startsWith('--'));
  const choosing = shown(form?.args ?? {}).flatMap(([, parameter]) => (parameter.choices ? [parameter] : []));
  const isChoosing = given.every((word) => choosing.some(({ read }) => read(word) !== undefined));
  const open = isChoosing ? choosing.filter(({ read }) => given.every((word) => read(word) === undefined)) : [];
  const all = [...open.flatMap(({ choices = [] }) => choices.map((word) => ({ word }))), ...verbs];
  return all.filter(({ word }, index) => all.findIndex((other) => other.word === word) === index);
}
