// The names that people bring from Claude Code and Hermes Agent. Each yields to a command of the user's own.

interface Habit {
  /** Our command, to which the arguments go. */
  leadsTo: string;
  summary: string;
  /** Arguments that we spell otherwise; '' stands for none. */
  spellings?: Record<string, string>;
}

export const HABIT_FAMILY = 'Names from other programs';

export const HABITS = new Map<string, Habit>([
  ['cost', { leadsTo: 'usage', summary: 'Show tokens and cost, as /usage does' }],
  ['permissions', { leadsTo: 'approvals', summary: 'Show the mode, rules and grants, as /approvals does' }],
  [
    'rewind',
    { leadsTo: 'undo', summary: 'Pick a turn to go back to, or go back N, as /undo does', spellings: { '': 'list' } },
  ],
  ['rename', { leadsTo: 'title', summary: 'Name the session, as /title does' }],
  ['theme', { leadsTo: 'skin', summary: 'Choose a theme, as /skin does', spellings: { auto: 'default' } }],
  ['hooks', { leadsTo: 'plugins', summary: 'List the hooks, as /plugins does' }],
  [
    'effort',
    {
      leadsTo: 'reasoning',
      summary: 'Set how hard the model thinks, as /reasoning does',
      spellings: { auto: 'reset', status: '', current: '' },
    },
  ],
  [
    'setup',
    {
      leadsTo: 'login',
      summary: 'Choose a provider and a model, as /login --setup does',
      spellings: { '': '--setup' },
    },
  ],
]);

/** The line that a habit stands for. */
export function lineFor(name: string, arg: string): string | undefined {
  const habit = HABITS.get(name);
  const spelled = habit && new Map(Object.entries(habit.spellings ?? {})).get(arg.toLowerCase());
  return habit && `/${habit.leadsTo} ${spelled ?? arg}`;
}

/** Under names that are parted by spaces. */
const ANSWERS = {
  'hatch generate-pet pet fortune': 'There are no mascots or fortunes here; /skin changes how the screen looks.',
  'start topic sethome set-home platform': 'There are no messaging platforms here; /platforms shows who has joined.',
  'journey learning memory-graph': 'There is no timeline of learning; see /memory, /skills list and /curator.',
  'statusbar sb indicator': 'The status bar is always shown, in one style; /footer adds a line under each reply.',
  'timestamps ts': 'Messages show no times; /status says when the session began and was last active.',
  'details detail': '/verbose chooses how much of the tool calls shows, and /reasoning how much of the thinking.',
  'mouse scroll': 'To leave the mouse to the terminal, run "hermes-tui config set display.mouse false".',
  'replay replay-diff':
    "Subagents are not replayed; the tool log has each one's calls, and /tasks lists those that run.",
  browser: 'There are no browser tools here; add an MCP server that has some, with "hermes-tui mcp add".',
  paste: 'Images are not read from the clipboard; save it to a file, and type /image PATH.',
  restart:
    'To restart a gateway, run "hermes-tui gateway stop" and then "hermes-tui gateway"; /reload reads the settings again.',
  'subscription upgrade': 'There is no hosted plan here; /usage shows what this session has cost.',
  update: 'It does not update itself; install the newer version in the way that you installed this one.',
  logs: 'Run "hermes-tui logs" in a shell; /debug writes a report.',
  'heapdump mem': 'Its own memory is not measured here; /debug writes a report.',
  'doctor terminal-setup': 'Run "hermes-tui doctor" in a shell; it checks the set-up and the terminal.',
  logout: 'To remove a saved key, run "hermes-tui config unset NAME".',
  'session continue': '/sessions finds and opens a saved session.',
};

/** Commands that we have nothing like. They are not listed, and each says what there is instead. */
export const NOT_OFFERED = new Map(
  Object.entries(ANSWERS).flatMap(([names, answer]) => names.split(' ').map((name) => [name, answer] as const)),
);
