import { inEngine, REPORT } from './row.js';

export const REPORT_COMMANDS = [
  inEngine('help', '[text]', 'List commands, or those that mention text', REPORT),
  inEngine('egress', '[status]', 'Show the sandbox, the endpoint and what is not filtered', REPORT),
];
