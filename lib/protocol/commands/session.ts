import { inClient, inEngine } from './row.js';

export const SESSION_COMMANDS = [
  inClient('new', '[title]', 'Start a fresh session; this one stays saved', {
    aliases: ['reset'],
    hint: 'Call session.create.',
  }),
  inEngine('title', '[name]', 'Show or set the title', { midTurn: true }),
  inEngine('branch', '[name]', 'Go on in an independent copy of this conversation', { aliases: ['fork'] }),
  inEngine('retry', '', 'Take the last reply back and send its message again'),
  inClient('save', 'md|json|html [file] [redact]', 'Write the transcript to a new file', {
    hint: 'Call session.export, or run "hermes-tui sessions export".',
  }),
  inClient('prompt', '[text]', 'Write a message in your editor, and send it', { aliases: ['compose'] }),
  inClient('stop', '', 'Interrupt the turn and end the background processes and tasks', { hint: 'Call session.stop.' }),
  inClient('sessions', '[new]', 'Find, open, rename or delete a session', { aliases: ['switch'] }),
  inClient('resume', '[id|title]', 'Go to a saved session; alone, pick one'),
  inClient('copy', '[N] [code [K]]', 'Copy the latest reply, reply N, or one of its code blocks'),
  inClient('history', '', 'Read and search the conversation in the pager'),
  inClient('palette', '', 'Search commands, skills and actions'),
  inClient('detach', '', 'Leave the session running, to attach to it later', {
    aliases: ['handoff'],
    hint: 'Call session.detach and disconnect; "hermes-tui attach" comes back.',
  }),
  inClient('quit', '', 'Leave; the session stays saved', {
    aliases: ['exit'],
    hint: 'Call session.close, or disconnect.',
  }),
];
