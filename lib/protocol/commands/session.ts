import { choice, count, hidden, integer, optional, text, word } from '../../base/grammar/parameters.js';
import { TRANSCRIPT_FORMATS } from '../transcript.js';
import { type Family, yes } from './spec.js';

export const SESSION = {
  new: {
    summary: 'Start a fresh session; this one stays saved',
    aliases: ['reset', 'clear'],
    // Hermes Agent asks first unless given `now` or `--yes`. Nothing is lost here, so nothing is asked.
    args: { now: hidden(choice(['now'])), title: optional(text('TITLE')) },
    flags: { yes: { ...yes, isHidden: true } },
    runsIn: 'client',
    requests: 'session:create',
    hint: 'Call session.create.',
  },
  title: { summary: 'Show or set the title', args: { name: optional(text('NAME')) }, midTurn: true },
  branch: {
    summary: 'Go on in an independent copy of this conversation',
    aliases: ['fork'],
    args: { name: optional(text('NAME')) },
  },
  retry: { summary: 'Take the last reply back and send its message again' },
  save: {
    summary: 'Write the transcript to a new file',
    args: {
      format: optional(choice(TRANSCRIPT_FORMATS)),
      file: optional(word('FILE')),
      redact: optional(choice(['redact'])),
    },
    example: 'md "my notes.md"',
    runsIn: 'client',
    hint: 'Call session.export, or run "hermes-tui sessions export".',
  },
  prompt: {
    summary: 'Write a message in your editor, and send it',
    aliases: ['compose'],
    args: { text: optional(text()) },
    runsIn: 'client',
  },
  stop: {
    summary: 'Interrupt the turn and end the background processes and tasks',
    isUrgent: true,
    runsIn: 'client',
    requests: 'session:control',
    hint: 'Call session.stop.',
  },
  sessions: {
    summary: 'Find, open, rename or delete a session',
    aliases: ['switch'],
    verbs: {
      '': { summary: 'Pick a session, or go to this one', args: { session: optional(text('ID|TITLE')) } },
      new: { summary: 'Start a fresh session', orText: true },
    },
    runsIn: 'client',
  },
  resume: {
    summary: 'Go to a saved session; alone, pick one',
    args: { session: optional(text('ID|TITLE')) },
    runsIn: 'client',
  },
  copy: {
    summary: 'Copy the latest reply, reply N, or its code block K',
    args: { reply: optional(integer()), code: optional(choice(['code'])), block: optional(count('K')) },
    example: '-2 code 1',
    runsIn: 'client',
  },
  history: { summary: 'Read and search the conversation in the pager', runsIn: 'client' },
  palette: { summary: 'Search commands, skills and actions', runsIn: 'client' },
  detach: {
    summary: 'Leave the session running, to attach to it later',
    aliases: ['handoff'],
    lacks: { '*': 'A session cannot be handed to a messaging platform here; /detach alone leaves it running.' },
    runsIn: 'client',
    hint: 'Call session.detach and disconnect; "hermes-tui attach" comes back.',
  },
  quit: {
    summary: 'Leave; the session stays saved',
    aliases: ['exit'],
    lacks: { '--delete': 'Quitting deletes nothing; afterwards, run "hermes-tui sessions delete ID".' },
    runsIn: 'client',
    hint: 'Call session.close, or disconnect.',
  },
} satisfies Family;

export const DISPLAY = {
  verbose: {
    summary: 'Cycle how much of the tool calls the chat shows',
    args: { level: optional(choice(['off', 'new', 'all', 'verbose'])) },
    midTurn: true,
  },
  footer: {
    summary: 'Show the model, context and folder under each reply',
    args: { state: optional(choice(['on', 'off', 'status'])) },
    midTurn: true,
  },
  skin: {
    summary: 'Choose a theme',
    args: { theme: optional(choice(['default', 'dark', 'light', 'high-contrast'])) },
    runsIn: 'client',
  },
  redraw: { summary: 'Draw the screen again', runsIn: 'client' },
} satisfies Family;
