import { choice, optional, phrase, text } from '../../base/grammar/parameters.js';
import { type Family, LOOSENS, yes } from './spec.js';

const all = optional(choice(['all']));

export const APPROVALS = {
  approve: {
    summary: 'Allow the oldest waiting request, or all',
    isUrgent: true,
    args: { all, scope: optional(choice(['once', 'session', 'always'])) },
    needs: ['session:approve'],
    midTurn: true,
  },
  deny: {
    summary: 'Deny the oldest waiting request, or all',
    isUrgent: true,
    args: { all, reason: optional(text('REASON')) },
    needs: ['session:approve'],
    midTurn: true,
  },
  approvals: {
    summary: 'Show the mode, rules and grants; save a mode; revoke a grant',
    verbs: {
      list: { summary: 'Show the mode, rules and grants', aliases: [''] },
      manual: { summary: 'From now on, ask for all but reads' },
      smart: { summary: 'From now on, let workspace edits and sandboxed commands run' },
      off: { summary: 'From now on, ask for nothing' },
      plan: { summary: 'In this session, only read and write a plan' },
      revoke: { summary: 'Take back a grant', args: { grant: text('N|all') }, example: '1' },
    },
    flags: { yes },
    needs: LOOSENS,
    midTurn: true,
  },
  'add-dir': {
    summary: 'Count a folder as part of the workspace in this session, or list those added',
    args: { folder: optional(phrase('FOLDER')) },
    needs: LOOSENS,
    midTurn: true,
  },
  yolo: {
    summary: 'Switch asking off or on for this session',
    args: { state: optional(choice(['on', 'off'])) },
    needs: LOOSENS,
    midTurn: true,
  },
  trust: {
    summary: 'Review the folders that you trust',
    verbs: {
      list: { summary: 'List the folders that you have trusted or refused', aliases: [''], reports: true },
      review: { summary: 'Decide about this folder again' },
      add: {
        summary: 'Show what a folder brings, by default this one, and trust it',
        args: { folder: optional(phrase('FOLDER')) },
        flags: { yes },
      },
      revoke: {
        aliases: ['remove'],
        summary: 'Forget your answer for a folder, by default this one',
        args: { folder: optional(phrase('FOLDER')) },
      },
    },
    needs: LOOSENS,
    midTurn: true,
  },
} satisfies Family;
