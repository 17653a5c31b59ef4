import { inEngine, LOOSENS, reportsOn } from './row.js';

const ANSWER = { midTurn: true, needs: ['session:approve'] } as const;

export const APPROVAL_COMMANDS = [
  inEngine('approve', '[all] [session|always]', 'Allow the oldest waiting request, or all', ANSWER),
  inEngine('deny', '[all] [reason]', 'Deny the oldest waiting request, or all', ANSWER),
  inEngine(
    'approvals',
    '[manual|smart|off | revoke N|all]',
    'Show the mode, rules and grants; save a mode; revoke a grant',
    {
      ...LOOSENS,
      midTurn: true,
    },
  ),
  inEngine('yolo', '', 'Switch asking off or on for this session', { ...LOOSENS, midTurn: true }),
  inEngine('trust', '[review | revoke [folder]]', 'List trusted folders, decide about this one again, or revoke one', {
    ...reportsOn('', 'list'),
    ...LOOSENS,
    midTurn: true,
  }),
];
