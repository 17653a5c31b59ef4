import { choice, count, hidden, optional, text } from '../../base/grammar/parameters.js';
import { type Family, SUBMITS } from './spec.js';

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
    summary: 'List what runs: subagents, tasks, processes, goals, cards and jobs',
    aliases: ['tasks'],
    args: { status: hidden(choice(['status'])) },
    reports: true,
  },
} satisfies Family;
