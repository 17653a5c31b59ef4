// The grammar of the board, for /kanban and `hermes-tui kanban` alike.
import { columns } from '../base/columns.js';
import { RequestError } from './errors.js';
import { splitLikeShell } from '../base/shell-words.js';

interface Verb {
  /** The options are read from here: `[--name VALUE]` takes a value, and `[--name]` does not. */
  usage: string;
  example: string;
  /** The fewest and the most words besides options. */
  words: [number, number];
  isReport?: boolean;
}

const report = (usage = '', example = '', count = 0): Verb => ({
  usage,
  example,
  words: [count, count],
  isReport: true,
});
const write = (usage: string, example: string, least = 1, most = Infinity): Verb => ({
  usage,
  example,
  words: [least, most],
});

const VERBS = {
  help: report(),
  list: report('[--mine] [--assignee NAME] [--status STATE] [--archived] [--json]', '--status ready'),
  show: report('ID [--json]', 't1', 1),
  context: report('ID', 't1', 1),
  runs: report('ID [--json]', 't1', 1),
  log: report('ID', 't1', 1),
  stats: report('[--json]'),
  assignees: report('[--json]'),
  diagnostics: report('[--json]'),
  create: write(
    'TITLE [--body TEXT] [--assignee NAME] [--parent ID] [--priority N] [--triage] [--json]',
    '"Fix the login test" --body "It fails on Mondays" --priority 2',
  ),
  assign: write('ID NAME|none', 't1 default', 2, 2),
  link: write('FIRST_ID THEN_ID', 't1 t2', 2, 2),
  unlink: write('FIRST_ID THEN_ID', 't1 t2', 2, 2),
  comment: write('ID TEXT', 't1 "See the log"', 2),
  complete: write('ID… [--result TEXT]', 't1 --result "Fixed"'),
  block: write('ID [REASON]', 't1 "Needs a decision"'),
  unblock: write('ID…', 't1'),
  archive: write('ID…', 't1'),
  boards: write('[list | create SLUG | switch SLUG]', 'create website', 0, 2),
  dispatch: write('[ID…] [--max N] [--dry-run]', '--max 2', 0),
};
const ALIASES = new Map([
  ['ls', 'list'],
  ['diag', 'diagnostics'],
]);

export type KanbanVerb = keyof typeof VERBS;

export interface KanbanCall {
  /** Undefined if none was given. */
  verb: KanbanVerb | undefined;
  words: string[];
  /** Every value given, by name. A switch has an empty list. */
  options: Map<string, string[]>;
}

export function kanbanUsage(prefix: string): string {
  const rows = Object.entries(VERBS).map(([name, { usage }]) => [name, usage]);
  return `Usage: ${prefix} [--board SLUG] VERB\n${columns(rows, '  ')}`;
}

export function kanbanError(problem: string, verb: KanbanVerb, prefix: string): RequestError {
  const example = `${prefix} ${verb} ${VERBS[verb].example}`.trim();
  return new RequestError('invalid_params', `${problem} For example: ${example}`, 'arg');
}

export function parseKanban(given: string[], prefix: string): KanbanCall {
  const call: KanbanCall = { verb: undefined, words: [], options: new Map() };
  const refuse = (problem: string) => kanbanError(problem, call.verb ?? 'list', prefix);
  const rest = [...given];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name, attached] = /^--([a-z-]+)(?:=([^]*))?$/.exec(word) ?? [];
    if (name) {
      const usage = `[--board SLUG] ${call.verb ? VERBS[call.verb].usage : ''}`;
      const takesValue = usage.includes(`[--${name} `);
      if (!takesValue && !usage.includes(`[--${name}]`)) throw refuse(`There is no option --${name} here.`);
      const value = takesValue ? (attached ?? rest.shift()) : attached;
      if (takesValue !== (value !== undefined)) throw refuse(`--${name} takes ${takesValue ? 'a' : 'no'} value.`);
      call.options.set(name, value === undefined ? [] : [...(call.options.get(name) ?? []), value]);
    } else if (call.verb) {
      call.words.push(word);
    } else {
      const verb = ALIASES.get(word.toLowerCase()) ?? word.toLowerCase();
      if (!Object.hasOwn(VERBS, verb))
        throw refuse(`There is no verb "${word}"; the verbs are ${Object.keys(VERBS).join(', ')}.`);
      call.verb = verb as KanbanVerb;
    }
  }
  const { usage, words } = VERBS[call.verb ?? 'help'];
  if (call.words.length < words[0] || call.words.length > words[1])
    throw refuse(`${call.verb} takes ${usage || 'no arguments'}.`);
  return call;
}

export function isKanbanReport(arg: string): boolean {
  try {
    const { verb = 'help', words } = parseKanban(splitLikeShell(arg), '');
    return verb === 'boards' ? (words[0] ?? 'list') === 'list' : VERBS[verb].isReport === true;
  } catch {
    // The handler fails in the same way, before it can change anything.
    return true;
  }
}
