import { inEngine, REPORT, reportsOn } from './row.js';

export const CHANGE_COMMANDS = [
  inEngine('undo', '[N] [--yes]', 'Take back the last turns and their changes to files'),
  inEngine(
    'rollback',
    '[N [path] [--all] [--yes] | diff N]',
    'List checkpoints, or go back to one',
    reportsOn('', 'diff'),
  ),
  inEngine('diff', '[staged|all|session] [--stat] [path…]', 'Show what changed in the workspace', REPORT),
];
