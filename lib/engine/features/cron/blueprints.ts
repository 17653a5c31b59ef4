// Templates for jobs. Unless a summary says otherwise they only read, so they need no rule to run unattended.
import { badArguments } from '../../../protocol/errors.js';
import type { JobChanges } from './jobs.js';

export type Slot = { fallback?: string } & ({ type: 'time' | 'text' } | { type: 'choice'; choices: string[] });

export interface Blueprint {
  name: string;
  title: string;
  summary: string;
  slots: Record<string, Slot>;
  /** Both have `{slot}` where a value goes. */
  schedule: string;
  prompt: string;
}

const time = (fallback: string): Slot => ({ type: 'time', fallback });
const text = (fallback?: string): Slot => ({ type: 'text', fallback });
const choice = (fallback: string, ...choices: string[]): Slot => ({ type: 'choice', fallback, choices });
const recurrence = (fallback: string) => choice(fallback, 'everyday', 'weekdays', 'weekends');
const day = (fallback: string) =>
  choice(fallback, 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday');
const daily = (at: string, days: string) => ({ time: time(at), recurrence: recurrence(days) });
const DAILY = '{recurrence} at {time}';
const WEEKLY = 'every {day} at {time}';

export const BLUEPRINTS: Blueprint[] = [
  {
    name: 'morning-brief',
    title: 'Morning brief',
    summary: 'What was committed in the last day',
    slots: daily('08:00', 'everyday'),
    schedule: DAILY,
    prompt:
      'Read the commits of the last 24 hours on all branches of this repository. In at most ten lines, say what changed, who changed it, and what deserves a second look.',
  },
  {
    name: 'workday-start',
    title: 'Workday start',
    summary: 'Where you left off: uncommitted, stashed and unpushed work',
    slots: daily('09:00', 'weekdays'),
    schedule: DAILY,
    prompt:
      'Look at the uncommitted changes, the stashes and the unpushed commits of this repository. Say what was in progress, and name the three most useful next steps.',
  },
  {
    name: 'weekly-review',
    title: 'Weekly review',
    summary: "The week's work, as draft release notes",
    slots: { day: day('sunday'), time: time('18:00') },
    schedule: WEEKLY,
    prompt:
      'Read the commits of the last seven days. Draft release notes from them, grouped by theme, and then list what looks unfinished or untested.',
  },
  {
    name: 'stale-branches',
    title: 'Stale branches',
    summary: 'Branches that are merged or forgotten',
    slots: { age: choice('30', '14', '30', '90'), day: day('friday'), time: time('16:00') },
    schedule: WEEKLY,
    prompt:
      'List the local branches that are merged into the main branch, and those with no commit for {age} days. Give the command that would delete each, but delete nothing.',
  },
  {
    name: 'docs-drift',
    title: 'Docs drift',
    summary: "Documentation that the week's changes have made untrue",
    slots: { docs: text('README.md and docs/'), day: day('thursday'), time: time('14:00') },
    schedule: WEEKLY,
    prompt:
      'Compare the code changed in the last seven days with {docs}. List each statement that is no longer true, with its file, its line and a correction. Change nothing.',
  },
  {
    name: 'todo-sweep',
    title: 'TODO sweep',
    summary: 'The TODO and FIXME notes most worth doing',
    slots: { count: choice('5', '3', '5', '10'), day: day('monday'), time: time('10:00') },
    schedule: WEEKLY,
    prompt:
      'Find the TODO and FIXME notes in the tracked files. Pick the {count} that matter most, and give the file, the line and a likely fix for each. Change nothing.',
  },
  {
    name: 'test-watch',
    title: 'Test watch',
    summary: 'Runs the tests and explains failures; the command needs an allow rule or the sandbox',
    slots: { command: text(), ...daily('07:00', 'weekdays') },
    schedule: DAILY,
    prompt:
      'Run `{command}`. If it passes there is nothing to report. Otherwise say what failed and which recent commit is the likely cause. Change nothing.',
  },
  {
    name: 'custom-reminder',
    title: 'Reminder',
    summary: 'Reminds you of anything',
    slots: { what: text(), ...daily('09:00', 'everyday') },
    schedule: DAILY,
    prompt: 'Remind the user of this, in one line, and do nothing else: {what}',
  },
];

const MIN_SIMILARITY = 0.5;

/** Exactly, then by prefix, by substring and by similarity. */
export function findBlueprint(given: string): Blueprint {
  const wanted = given.toLowerCase().replace(/[\s_]+/g, '-');
  const tests = [
    (name: string) => name === wanted,
    (name: string) => name.startsWith(wanted),
    (name: string) => name.includes(wanted),
    (name: string) => similarity(name, wanted) >= MIN_SIMILARITY,
  ];
  const found = tests.map((test) => BLUEPRINTS.filter(({ name }) => test(name))).find(({ length }) => length > 0) ?? [];
  if (found[0] && found.length === 1) return found[0];
  const names = (found.length > 0 ? found : BLUEPRINTS).map(({ name }) => name);
  const problem = found.length > 0 ? `"${given}" fits several blueprints` : `There is no blueprint "${given}"`;
  throw badArguments(`${problem}. Choose from ${names.join(', ')}, as in: /blueprint ${names[0]}`);
}

/** The share of letter pairs that two names have in common. */
function similarity(a: string, b: string): number {
  const pairsIn = (name: string) => new Set(Array.from({ length: name.length - 1 }, (_, at) => name.slice(at, at + 2)));
  const [ours, theirs] = [pairsIn(a), pairsIn(b)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size);
}

export function describeSlot(slot: Slot): string {
  const kind = slot.type === 'choice' ? slot.choices.join('|') : slot.type === 'time' ? 'HH:MM' : 'text';
  return `${kind} (${slot.fallback === undefined ? 'required' : `default ${slot.fallback}`})`;
}

/** `assignments` are `slot=value`; the other slots take their defaults. */
export function fillBlueprint(blueprint: Blueprint, assignments: string[]): JobChanges {
  const slots = Object.entries(blueprint.slots);
  const example = slots.map(
    ([name, { fallback = 'your words' }]) => `${name}=${/ /.test(fallback) ? `"${fallback}"` : fallback}`,
  );
  const fault = (problem: string) =>
    badArguments(`${problem}. For example: /blueprint ${blueprint.name} ${example.join(' ')}`);
  const values = new Map(slots.map(([name, { fallback }]) => [name, fallback]));
  for (const assignment of assignments) {
    const [, name = '', value = ''] = /^([^=]+)=([^]*)$/.exec(assignment) ?? [];
    if (!name) throw fault(`"${assignment}" is not slot=value`);
    if (!values.has(name.toLowerCase())) throw fault(`${blueprint.name} has no slot "${name}"`);
    values.set(name.toLowerCase(), value.trim());
  }
  for (const [name, slot] of slots) {
    if (!fits(slot, values.get(name) ?? '')) throw fault(`The slot ${name} takes ${describeSlot(slot)}`);
  }
  const fill = (template: string) => template.replace(/\{(\w+)\}/g, (_, name: string) => values.get(name) ?? '');
  return { name: blueprint.title, schedule: fill(blueprint.schedule), prompt: fill(blueprint.prompt) };
}

function fits(slot: Slot, value: string): boolean {
  if (slot.type === 'choice') return slot.choices.includes(value.toLowerCase());
  return slot.type === 'time' ? /^([01]?\d|2[0-3]):[0-5]\d$/.test(value) : value !== '';
}
