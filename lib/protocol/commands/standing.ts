import { inEngine, reportsOn, type Verdict } from './row.js';

const STARTS_TURNS = { needs: ['session:control', 'session:submit'] } as const;

/** Only the whole argument is a report: with more words it is the text of a goal or a prompt. */
const readsOn = (pattern: RegExp) => ({
  verdict: (arg: string): Verdict => (pattern.test(arg.trim()) ? 'read' : 'control'),
});

export const STANDING_COMMANDS = [
  inEngine(
    'goal',
    '[text | draft text | show | pause | resume | clear | gate … | wait pid]',
    'Keep working until a judge finds the goal met',
    {
      ...STARTS_TURNS,
      ...readsOn(/^(status|show|gate(\s+list)?)?$/i),
      midTurn: true,
    },
  ),
  inEngine('subgoal', '[text | remove N | clear]', 'Add a criterion to the goal', { ...reportsOn(''), midTurn: true }),
  inEngine(
    'loop',
    '[interval] prompt [--times N] [--until condition]',
    'Repeat a prompt or a command; pause, resume or stop it',
    {
      ...STARTS_TURNS,
      ...readsOn(/^(status|help)?$/i),
      aliases: ['proactive'],
      midTurn: true,
    },
  ),
  inEngine(
    'heartbeat',
    '[interval prompt | pause | resume | clear]',
    'Send a prompt at intervals, when the session is idle',
    {
      ...STARTS_TURNS,
      ...readsOn(/^(status)?$/i),
      aliases: ['hb'],
      midTurn: true,
    },
  ),
  inEngine('plan', '[task]', 'Have a plan written in plan mode, then accept it or not', STARTS_TURNS),
  inEngine('moa', 'prompt', 'Take one turn with the advice of several models', reportsOn('')),
];
