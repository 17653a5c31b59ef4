import { inEngine } from './row.js';

const STARTS_TURNS = { needs: ['session:control', 'session:submit'] } as const;

export const STANDING_COMMANDS = [
  inEngine(
    'goal',
    '[text | draft text | show | pause | resume | clear | gate … | wait pid]',
    'Keep working until a judge finds the goal met',
    {
      ...STARTS_TURNS,
      midTurn: true,
    },
  ),
  inEngine('subgoal', '[text | remove N | clear]', 'Add a criterion to the goal', { midTurn: true }),
  inEngine(
    'loop',
    '[interval] prompt [--times N] [--until condition]',
    'Repeat a prompt or a command; pause, resume or stop it',
    {
      ...STARTS_TURNS,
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
      aliases: ['hb'],
      midTurn: true,
    },
  ),
  inEngine('plan', '[task]', 'Have a plan written in plan mode, then accept it or not', STARTS_TURNS),
  inEngine('moa', 'prompt', 'Take one turn with the advice of several models'),
];
