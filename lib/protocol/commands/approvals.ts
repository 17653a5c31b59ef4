import { inEngine, reportsOn } from './row.js';

export const APPROVAL_COMMANDS = [
  inEngine(
    'approvals',
    '[manual|smart|off | revoke N|all]',
    'Show the mode, rules and grants; save a mode; revoke a grant',
    {
      ...reportsOn('', 'list'),
      midTurn: true,
    },
  ),
  inEngine('yolo', '', 'Switch asking off or on for this session', { midTurn: true }),
  inEngine('trust', '[review | revoke [folder]]', 'List trusted folders, decide about this one again, or revoke one', {
    ...reportsOn('', 'list'),
    midTurn: true,
  }),
];
