import { inEngine, LOOSENS, REPORT, reportsOn } from './row.js';

export const SKILL_COMMANDS = [
  inEngine('skill', 'name [instruction]', 'Load a skill, even one whose name a command has taken', {
    needs: ['session:submit'],
    midTurn: true,
  }),
  inEngine(
    'skills',
    '[list | search | inspect | install | pending | …]',
    'List, find and install skills; review staged writes as /memory does',
    {
      ...reportsOn('', 'list', 'pending', 'diff'),
      ...LOOSENS,
    },
  ),
  inEngine('bundles', '', 'List the bundles of skills', REPORT),
  inEngine('reload-skills', '', 'Look for skills and bundles again', { aliases: ['reload_skills'] }),
  inEngine('memory', '[pending | diff|approve|reject id | approval on|off]', 'Review staged writes to the memory', {
    ...reportsOn('', 'pending', 'diff'),
    ...LOOSENS,
  }),
  inEngine('refine', '[focus]', "Save this conversation's lessons to memory and skills, in the background"),
  inEngine('curator', '[status | run | pin|archive|restore skill | …]', 'Archive unused skills that the agent made'),
  inEngine('learn', '[source]', 'Make a skill from folders, addresses, notes or this conversation'),
  inEngine('init', '[notes]', 'Have the agent write or update AGENTS.md'),
];
