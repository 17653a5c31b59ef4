import { inEngine, LOOSENS, REPORT, reportsOn } from './row.js';

export const CONTEXT_COMMANDS = [
  inEngine('compress', '[here [N] | topic] [--preview]', 'Summarise the older conversation to make room', {
    aliases: ['compact'],
    verdict: (arg) => (arg.split(/\s+/).includes('--preview') ? 'read' : 'control'),
  }),
  inEngine('context', '[all]', "Show what fills the model's window", { ...REPORT, aliases: ['ctx'] }),
  inEngine('usage', '', "Show this session's tokens, cache hits and cost", REPORT),
  inEngine('topup', '[AMOUNT]', "Show spend against the cap, or raise this session's cap", {
    ...reportsOn(''),
    ...LOOSENS,
    midTurn: true,
  }),
  inEngine('personality', '[name | none]', 'List personalities, or choose one'),
];
