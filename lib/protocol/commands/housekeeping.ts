import { choice, count, days, flag, hidden, optional, phrase, text, word } from '../../base/grammar/parameters.js';
import type { Family } from './spec.js';

export const HOUSEKEEPING = {
  insights: {
    summary: 'Chart the use of the last 30 days, or as many as given',
    args: { days: optional(days()) },
    flags: {
      days: flag(days(), 'The same as DAYS', { isHidden: true }),
      source: flag(word('NAME'), 'Only sessions from this source'),
    },
    example: '7 --source cli',
    reports: true,
  },
  reload: { summary: 'Read .env and config.yaml again, and say what is wrong in them', midTurn: true },
  autoprune: {
    summary: 'Delete sessions that have lain unused for 90 days or more',
    args: { state: optional(choice(['on', 'off', 'later', 'status'])) },
    midTurn: true,
  },
  debug: {
    summary: 'Write a redacted report to a local file; nothing is uploaded',
    // Where Hermes Agent would send it.
    args: { destination: hidden(choice(['local', 'nous'])) },
  },
  voice: {
    summary: 'Dictate messages, and have replies spoken, through your own commands',
    verbs: {
      '': { summary: 'Switch dictation on or off', args: { state: optional(choice(['on', 'off', 'status'])) } },
      tts: { summary: 'Have replies spoken, or no longer', runsIn: 'client' },
    },
    hint: 'Speech plays on the client: use /voice tts on the screen, or pipe text to "hermes-tui voice speak".',
  },
  export: {
    summary: 'Archive a profile, by default this one, without its secrets',
    args: { profile: optional(word('PROFILE')) },
    flags: { output: flag(word('FILE'), 'In place of PROFILE.tar.gz', { short: 'o' }) },
    runsIn: 'client',
    hint: 'Run "hermes-tui profile export".',
  },
  import: {
    summary: 'Make a new profile from an archive',
    args: { archive: word('ARCHIVE') },
    flags: { name: flag(word('NAME'), "In place of the archive's name") },
    runsIn: 'client',
    hint: 'Run "hermes-tui profile import ARCHIVE".',
  },
  snapshot: {
    summary: 'Keep copies of the profile, keys included',
    aliases: ['snap'],
    verbs: {
      list: { summary: 'List the snapshots', aliases: [''] },
      create: {
        summary: 'Copy sessions, settings, keys, memory, skills and jobs into a snapshot',
        args: { label: optional(phrase('LABEL')) },
      },
      restore: { summary: 'Put a snapshot back, after taking one of the present state', args: { id: word('ID') } },
      prune: { summary: 'Delete all but the latest N snapshots, by default 20', args: { keep: optional(count()) } },
    },
    runsIn: 'client',
    hint: 'Run "hermes-tui backup".',
  },
} satisfies Family;

export const REPORTS = {
  help: {
    summary: "List commands, skills, or whatever mentions text; with a command's name, also its forms",
    verbs: {
      '': { summary: 'List the commands, or those that mention this', args: { filter: optional(text()) } },
      skills: { summary: 'List the skills', orText: true },
    },
    reports: true,
  },
  commands: {
    summary: 'List commands and skills, twenty a page',
    args: { page: optional(word('PAGE')) },
    reports: true,
  },
  status: { summary: "Show the session's id, folder, model, tokens and state", reports: true },
  config: { summary: 'Show the settings in force', reports: true },
  version: { summary: 'Show the version', aliases: ['v'], reports: true },
  whoami: { summary: 'Show what this connection may do', reports: true },
  profile: { summary: 'Show the profile and its home', reports: true },
  platforms: { summary: 'Show this engine, its sessions and their viewers', aliases: ['gateway'], reports: true },
  egress: {
    summary: 'Show the sandbox, and the hosts and ports allowed and refused',
    args: { status: optional(choice(['status'])) },
    midTurn: true,
  },
} satisfies Family;
