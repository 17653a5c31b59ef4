import { isKanbanReport } from '../kanban.js';
import { inClient, inEngine } from './row.js';

export const BOARD_COMMANDS = [
  inEngine(
    'kanban',
    '[--board slug] [list | create title | dispatch | help | …]',
    'Keep a board of cards, and run them',
    {
      verdict: (arg) => (isKanbanReport(arg) ? 'read' : 'control'),
      midTurn: true,
      splitsLikeShell: true,
    },
  ),
  inClient('worktree', '[new [name] | list | prune [--dry-run]]', 'Go on in a git worktree, or list and prune them', {
    hint: 'Call session.worktree, or start in a new one with "hermes-tui -w".',
  }),
];
