import { inEngine, REPORT } from './row.js';

const SUBMITS = { midTurn: true, needs: ['session:control', 'session:submit'] } as const;

export const QUEUE_COMMANDS = [
  inEngine('queue', '[text | list | edit N text | rm N | move A B | clear]', 'Queue a message, or change the queue', {
    // `/queue list the files` is a message.
    verdict: (arg) => (/^(list)?$/i.test(arg) ? 'read' : 'control'),
    ...SUBMITS,
    aliases: ['q'],
  }),
  inEngine('steer', 'text', 'Tell the model something after its next tool call', { ...SUBMITS, aliases: ['s'] }),
  inEngine('busy', '[queue|steer|interrupt|status]', 'Choose what a message sent during a turn does', {
    midTurn: true,
  }),
  inEngine('btw', 'question', 'Ask a side question, leaving the conversation as it is', { midTurn: true }),
  inEngine('bg', 'prompt', 'Run a task beside this conversation', { ...SUBMITS, aliases: ['background'] }),
  inEngine('review', '[instructions]', 'Have a background agent review the recent work', { needs: SUBMITS.needs }),
  inEngine('agents', '', 'List subagents and background processes', { ...REPORT, aliases: ['tasks'] }),
];
