import { inEngine, reportsOn } from './row.js';

export const CRON_COMMANDS = [
  inEngine(
    'cron',
    '[list | status | add schedule prompt | show|edit|pause|resume|run|remove id]',
    'Schedule prompts that run without you',
    { ...reportsOn('', 'help', 'list', 'status', 'show'), midTurn: true, splitsLikeShell: true },
  ),
  inEngine('blueprint', '[name] [slot=value…]', 'Schedule a job from a template', {
    aliases: ['bp'],
    splitsLikeShell: true,
  }),
  inEngine('suggestions', '[accept n | dismiss n | catalog | clear]', 'Review proposed jobs', {
    ...reportsOn('', 'list'),
    aliases: ['suggest'],
  }),
];
