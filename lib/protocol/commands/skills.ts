import { choice, days, flag, optional, phrase, text, toggle, word } from '../../base/grammar/parameters.js';
import { type Family, LOOSENS } from './spec.js';

const write = word('ID|all');
const skill = { args: { skill: phrase('SKILL') }, example: 'my-skill' };
const dryRun = toggle('Only say what would happen');

/** The agent's writes to its memory, and to skills, each wait in a queue. */
const STAGED_WRITES = {
  '': { summary: 'Say whether writes wait for you, and list those that do', reports: true },
  pending: { summary: 'List the writes that wait', reports: true },
  diff: { summary: 'Show what they would change', args: { write: optional(write) }, reports: true },
  approve: { summary: 'Carry them out', aliases: ['apply'], args: { write }, example: '1' },
  reject: { summary: 'Drop them', aliases: ['deny', 'drop'], args: { write }, example: '1' },
  approval: {
    summary: 'Choose whether writes wait for you',
    aliases: ['mode'],
    args: { state: optional(choice(['on', 'off'])) },
  },
} as const;

export const SKILLS = {
  skill: {
    summary: 'Load a skill, even one whose name a command has taken',
    args: { name: word('NAME'), instruction: optional(text('INSTRUCTION')) },
    needs: ['session:submit'],
    midTurn: true,
  },
  skills: {
    summary: 'List, find and install skills, and review staged writes to them',
    verbs: {
      list: { summary: 'List the skills of this folder and your home', reports: true },
      search: {
        summary: 'Find skills, here or in a folder',
        aliases: ['browse'],
        args: { query: text('WORDS [in FOLDER]') },
        example: 'review in ./skills',
      },
      inspect: { summary: 'Read a skill', args: { source: phrase('NAME|FOLDER') } },
      install: {
        summary: 'Copy the skills in a folder into your home',
        args: { folder: phrase('FOLDER') },
        example: './my-skill',
      },
      ...STAGED_WRITES,
    },
    lacks: { audit: 'Skills come from folders, and no hub audits them; /skills inspect NAME shows one.' },
    needs: LOOSENS,
  },
  bundles: { summary: 'List the bundles of skills', reports: true },
  'reload-skills': { summary: 'Look for skills, bundles, commands and subagents again', aliases: ['reload_skills'] },
  memory: { summary: 'Review staged writes to the memory', verbs: STAGED_WRITES, needs: LOOSENS },
  refine: {
    summary: "Save this conversation's lessons to memory and skills, in the background",
    args: { focus: optional(text('FOCUS')) },
  },
  curator: {
    summary: 'Archive unused skills that the agent made',
    verbs: {
      status: { summary: 'Show those skills and their use', aliases: [''] },
      run: {
        summary: 'Run now',
        flags: { dryRun, consolidate: toggle('Also have a model merge overlapping skills') },
      },
      pause: { summary: 'Keep it from running by itself' },
      resume: { summary: 'Let it run by itself again' },
      pin: { summary: 'Never archive this skill', ...skill },
      unpin: { summary: 'Treat it as any other again', ...skill },
      archive: { summary: 'Archive it now', ...skill },
      restore: { summary: 'Bring it back', ...skill },
      'list-archived': { summary: 'List the archived skills' },
      prune: {
        summary: 'Archive what has been idle for 30 days',
        flags: { days: flag(days('N'), 'Or for this long'), dryRun },
        example: '--days 60',
      },
      backup: { summary: 'Keep a copy of those skills' },
      rollback: { summary: 'Go back to the latest copy' },
    },
  },
  learn: {
    summary: 'Make a skill from folders, addresses, notes or this conversation',
    args: { source: optional(text('SOURCE')) },
  },
  init: { summary: 'Have the agent write or update AGENTS.md', args: { notes: optional(text('NOTES')) } },
} satisfies Family;
