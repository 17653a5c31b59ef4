import { inEngine, LOOSENS, REPORT, reportsOn } from './row.js';

export const SKILL_COMMANDS = [
  inEngine('skill', 'name [instruction]', 'Load a skill, even one whose name a command has taken', {
    needs: ['session:submit'],
    midTurn: true,
  }),
  inEngine('skills', '[list | search words | inspect name | install folder]', 'List, find and install skills', {
    ...reportsOn('', 'list'),
    ...LOOSENS,
  }),
  inEngine('bundles', '', 'List the bundles of skills', REPORT),
  inEngine('reload-skills', '', 'Look for skills and bundles again', { aliases: ['reload_skills'] }),
];
