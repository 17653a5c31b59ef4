import { choice, count, many, optional, toggle, word } from '../../base/grammar/parameters.js';
import { type Family, yes } from './spec.js';

const paths = optional(many(word('PATH')));

export const CHANGES = {
  undo: {
    summary: 'Take back the last turns and their changes to files',
    verbs: {
      '': {
        summary: 'Take back N turns, by default one',
        args: { turns: optional(count()) },
        flags: { all: toggle('Also take back changes whose author is in doubt'), yes },
        example: '2',
      },
      list: { summary: 'Pick the turn to go back to', reports: true },
    },
  },
  redo: { summary: 'Bring back the files that the last /undo or /rollback changed', flags: { yes } },
  rollback: {
    summary: 'List checkpoints, or go back to one',
    verbs: {
      list: { summary: 'List the checkpoints', aliases: [''], reports: true, isHidden: true },
      '': {
        summary: 'Go back to checkpoint N, for these paths or all',
        args: { checkpoint: count(), paths },
        flags: { all: toggle('Also take back edits by hand'), yes },
      },
      diff: { summary: 'Show what changed since one', args: { checkpoint: count(), paths }, reports: true },
    },
  },
  diff: {
    summary: 'Show what changed in the workspace; a revision or range may come before the paths',
    args: { scope: optional(choice(['staged', 'all', 'session'])), paths },
    flags: { stat: toggle('Only the files, and how much each changed') },
    reports: true,
  },
} satisfies Family;
