import { inEngine, REPORT } from './row.js';

export const REPORT_COMMANDS = [
  inEngine('help', '[skills|text]', 'List commands, skills, or whatever mentions text', REPORT),
  inEngine('commands', '[page]', 'List commands and skills, twenty a page', REPORT),
  inEngine('status', '', "Show the session's id, folder, model, tokens and state", REPORT),
  inEngine('config', '', 'Show the settings in force', REPORT),
  inEngine('version', '', 'Show the version', { ...REPORT, aliases: ['v'] }),
  inEngine('whoami', '', 'Show what this connection may do', REPORT),
  inEngine('profile', '', 'Show the profile and its home', REPORT),
  inEngine('platforms', '', 'Show this engine, its sessions and their viewers', { ...REPORT, aliases: ['gateway'] }),
  inEngine('egress', '[status]', 'Show the sandbox, the endpoint and what is not filtered', { midTurn: true }),
];
