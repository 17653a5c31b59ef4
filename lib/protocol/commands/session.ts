import { inClient } from './row.js';

export const SESSION_COMMANDS = [
  inClient('new', '[title]', 'Start a fresh session; this one stays saved', { aliases: ['reset'] }),
  inClient('stop', '', 'Interrupt the turn and end the background processes'),
  inClient('detach', '', 'Leave the session running, to attach to it later', {
    aliases: ['handoff'],
    hint: 'Call session.detach and disconnect; "hermes-tui attach" comes back.',
  }),
  inClient('quit', '', 'Leave; the session stays saved', { aliases: ['exit'] }),
];
