import { flag, many, optional, phrase, toggle, word } from '../../base/grammar/parameters.js';
import type { Family } from './spec.js';

const job = { job: phrase('JOB') };
const suggestion = { args: { suggestion: phrase('N|TITLE') }, example: '1' };
const schedule = flag(word('SCHEDULE'), 'When it runs');
const prompt = flag(word('PROMPT'), 'What it sends');

const JOB_FLAGS = {
  name: flag(word('NAME'), 'What to call the job'),
  repeat: flag(word('N|forever'), 'Stop after this many runs'),
  skill: flag(many(word('NAME')), 'Load this skill for each run; may be repeated'),
  deliver: flag({ ...word('WHERE'), choices: ['screen', 'local'] }, 'screen announces the output; local only keeps it'),
  workdir: flag(word('FOLDER'), 'Run in this folder'),
  model: flag(word('MODEL'), 'Use this model'),
  provider: flag(word('NAME'), 'Use this provider'),
};

export const SCHEDULING = {
  cron: {
    summary: 'Schedule prompts that run without you',
    verbs: {
      help: { summary: 'Show these forms and the jobs', aliases: [''], reports: true, isHidden: true },
      list: {
        summary: 'List the scheduled jobs',
        flags: { all: toggle('Also the paused and completed ones', { short: 'a' }) },
        reports: true,
      },
      add: {
        summary: 'Add a job that runs in this folder',
        aliases: ['create'],
        args: { schedule: word('SCHEDULE'), prompt: optional(phrase('PROMPT')) },
        flags: { ...JOB_FLAGS, schedule: { ...schedule, isHidden: true }, prompt: { ...prompt, isHidden: true } },
        example: `"weekdays at 9am" Summarise yesterday's commits`,
      },
      edit: {
        summary: 'Change a job',
        args: { job: word('JOB') },
        flags: {
          schedule,
          prompt,
          ...JOB_FLAGS,
          addSkill: flag(many(word('NAME')), 'Load this skill too; may be repeated'),
          removeSkill: flag(many(word('NAME')), 'No longer load this skill; may be repeated'),
          clearSkills: toggle('Load no skill'),
        },
        example: 'standup --schedule "every 2h"',
      },
      show: { summary: 'Show a job and its latest output', args: job, reports: true },
      pause: { summary: 'Keep a job from firing', args: job },
      resume: { summary: 'Let a paused job fire again', args: job },
      run: { summary: 'Run a job now', args: job },
      remove: { summary: 'Delete a job and its kept output', aliases: ['rm', 'delete'], args: job },
      import: { summary: "Copy Hermes Agent's jobs, paused" },
      status: { summary: 'Say which process fires the jobs, if any', reports: true },
    },
    example: `add "weekdays at 9am" Summarise yesterday's commits`,
    midTurn: true,
  },
  blueprint: {
    summary: 'Schedule a job from a template',
    aliases: ['bp'],
    args: { name: optional(word('NAME')), slots: optional(many(word('SLOT=VALUE'))) },
    example: 'morning-brief time=08:30',
  },
  suggestions: {
    summary: 'Review proposed jobs',
    aliases: ['suggest'],
    verbs: {
      list: { summary: 'List them', aliases: [''], reports: true },
      accept: { summary: 'Schedule one', ...suggestion },
      dismiss: { summary: 'Hide one for good', ...suggestion },
      catalog: { summary: 'Propose some blueprints for this folder' },
      clear: { summary: 'Forget the accepted ones; their jobs stay' },
    },
  },
} satisfies Family;
