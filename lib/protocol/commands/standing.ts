import { count, duration, flag, hidden, optional, text } from '../../base/grammar/parameters.js';
import { type Family, LOOSENS, SUBMITS } from './spec.js';

// Any of these, alone, ends any kind of work. Taken for its text, it would start paid turns instead.
const ENDINGS = ['clear', 'stop', 'cancel', 'off', 'done'];

const help = { summary: 'Show these forms', orText: true, isHidden: true };
const status = { summary: 'Show its state', aliases: ['', 'show', 'list'], orText: true, isHidden: true };
const ignored = { ignored: hidden(text()) };

export const STANDING_WORK = {
  goal: {
    summary: 'Keep working until a judge finds the goal met',
    setsStandingWork: true,
    verbs: {
      '': {
        summary: 'Set the goal and start; put -- before text that starts with a verb',
        args: { text: text() },
        example: 'make the tests pass',
      },
      draft: {
        summary: 'Have a model write its contract first',
        args: { text: text() },
        example: 'make the tests pass',
      },
      status: { ...status, aliases: [''] },
      show: { summary: 'Show it with its contract, criteria and gates', orText: true },
      pause: { summary: 'Pause it', args: ignored },
      resume: { summary: 'Go on, with a whole budget', aliases: ['continue', 'unpause'], args: ignored },
      clear: { summary: 'End it', aliases: ENDINGS, orText: true },
      wait: {
        summary: 'Park it until a process ends',
        args: { pid: count('PID'), reason: optional(text('REASON')) },
        example: '4242 the build',
      },
      unwait: { summary: 'Release it' },
      'gate list': { summary: 'List the commands that must succeed', aliases: ['gate'] },
      'gate add': {
        summary: 'Add one',
        args: { command: text('COMMAND') },
        example: 'npm test',
        needs: [...SUBMITS, 'session:approve'],
      },
      'gate remove': { summary: 'Drop one', args: { position: count() }, example: '1' },
      'gate clear': { summary: 'Drop them all' },
      help,
    },
    example: 'make the tests pass',
    needs: SUBMITS,
    midTurn: true,
  },
  subgoal: {
    summary: 'Add a criterion to the goal',
    verbs: {
      '': { summary: 'Add a criterion', args: { text: text() } },
      list: { summary: 'List the criteria', aliases: [''], orText: true },
      remove: { summary: 'Drop one', args: { position: count() }, example: '1', orText: true },
      clear: { summary: 'Drop them all', orText: true },
    },
    midTurn: true,
  },
  loop: {
    summary: 'Repeat a prompt or a command',
    setsStandingWork: true,
    aliases: ['proactive'],
    verbs: {
      '': {
        summary: 'Start it; without an interval it slows down while nothing changes',
        args: { interval: optional(duration('INTERVAL')), prompt: text('PROMPT') },
        flags: {
          times: flag(count(), 'End after this many runs'),
          until: flag(text('CONDITION'), 'End when a judge finds that this holds'),
        },
        example: '5m check the build --times 10 --until it is green',
      },
      status: { ...status, isHidden: false },
      pause: { summary: 'Pause it', orText: true },
      resume: { summary: 'Go on', orText: true },
      stop: { summary: 'End it', aliases: ENDINGS, orText: true },
      help,
    },
    example: '5m check the build --times 10 --until it is green',
    needs: SUBMITS,
    midTurn: true,
  },
  heartbeat: {
    summary: 'Send a prompt at intervals, when the session is idle',
    setsStandingWork: true,
    aliases: ['hb'],
    verbs: {
      '': {
        summary: 'Start it',
        args: { interval: duration('INTERVAL'), prompt: text('PROMPT') },
        example: '10m anything new in the logs?',
      },
      status,
      pause: { summary: 'Pause it' },
      resume: { summary: 'Go on, after a whole interval' },
      clear: { summary: 'End it', aliases: ENDINGS },
    },
    example: '10m anything new in the logs?',
    needs: SUBMITS,
    midTurn: true,
  },
  plan: {
    summary: 'Have a plan written in plan mode, then accept it or not',
    setsStandingWork: true,
    verbs: {
      '': { summary: 'Plan this; alone, the task at hand', args: { task: optional(text('TASK')) } },
      off: { summary: 'Leave plan mode', orText: true, needs: LOOSENS },
    },
    example: 'add a --dry-run flag',
    needs: SUBMITS,
  },
  moa: {
    summary: 'Take one turn with the advice of several models; alone, show which',
    args: { prompt: optional(text('PROMPT')) },
  },
} satisfies Family;
