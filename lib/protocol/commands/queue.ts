import { choice, count, optional, text, word } from '../../base/grammar/parameters.js';
import { type Family, SUBMITS, yes } from './spec.js';

const number = word('SESSION');
const onScreen = { runsIn: 'client' } as const;
const onRow = { ...onScreen, args: { number }, example: '2' };

export const BESIDE_THE_TURN = {
  queue: {
    summary: 'Queue a message, or change the queue',
    aliases: ['q'],
    verbs: {
      '': { summary: 'Send this after the turn', args: { text: text() } },
      add: { summary: 'The same, for text that starts with a verb', args: { text: text() }, isHidden: true },
      list: { summary: 'List the queued messages', aliases: [''], reports: true, orText: true },
      edit: { summary: 'Replace a message', args: { position: count(), text: text() }, orText: true },
      rm: { summary: 'Drop a message', args: { position: count() }, orText: true },
      move: { summary: 'Move a message to another place', args: { from: count('A'), to: count('B') }, orText: true },
      clear: { summary: 'Drop them all', orText: true },
    },
    needs: SUBMITS,
    midTurn: true,
  },
  steer: {
    summary: 'Tell the model something after its next tool call',
    aliases: ['s'],
    args: { text: text() },
    needs: SUBMITS,
    midTurn: true,
  },
  busy: {
    summary: 'Choose what a message sent during a turn does',
    args: { mode: optional(choice(['queue', 'steer', 'interrupt', 'status'])) },
    midTurn: true,
  },
  btw: {
    summary: 'Ask a side question, leaving the conversation as it is',
    args: { question: text('QUESTION') },
    midTurn: true,
  },
  bg: {
    summary: 'Run a task beside this conversation',
    aliases: ['background'],
    args: { prompt: text('PROMPT') },
    needs: SUBMITS,
    midTurn: true,
  },
  review: {
    summary: 'Have a background agent review the recent work',
    args: { instructions: optional(text('INSTRUCTIONS')) },
    needs: SUBMITS,
  },
  agents: {
    summary: 'List the sessions that run, to start, answer, review and merge',
    aliases: ['tasks'],
    verbs: {
      '': {
        summary: 'Open the list; with status, or as /tasks, report subagents, tasks, processes, goals, cards and jobs',
        args: { status: optional(choice(['status'])) },
        reports: true,
      },
      all: {
        summary: 'List every project, or the sessions that have these words',
        args: { words: optional(text('WORDS')) },
        ...onScreen,
      },
      start: {
        summary: 'Start a task in a worktree of its own',
        args: { task: text('TASK') },
        example: 'Fix the login test',
        ...onScreen,
      },
      open: { summary: 'Go to a session, by its id or the number that --plain lists', ...onRow },
      reply: { summary: 'Send it a message', ...onRow, args: { number, text: text() }, example: '2 Use a cursor' },
      stop: { summary: 'Stop its work', ...onRow },
      rename: { summary: 'Rename it', ...onRow, args: { number, title: text('TITLE') }, example: '2 Paging' },
      review: { summary: 'Show its whole change', ...onRow },
      comment: {
        summary: 'Add a comment to its review',
        ...onRow,
        args: { number, place: word('FILE[:LINE]'), text: text() },
        example: '2 src/cart.js:8 Round down here',
      },
      send: { summary: 'Send the comments, as one message', ...onRow },
      merge: { summary: 'Merge its change', ...onRow },
      discard: { summary: 'Discard its change', ...onRow, flags: { yes } },
      restore: { summary: 'Take the last discard back', ...onScreen },
    },
    hint: 'Use the rows and changes requests, or "hermes-tui agents".',
  },
} satisfies Family;
