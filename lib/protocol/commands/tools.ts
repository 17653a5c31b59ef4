import { inEngine, REPORT, reportsOn } from './row.js';

export const TOOL_COMMANDS = [
  inEngine(
    'tools',
    '[list | enable|disable name...]',
    'List tools, or switch tools and toolsets for good',
    reportsOn('', 'list'),
  ),
  inEngine('toolsets', '', 'List toolsets, and which are on', REPORT),
];
