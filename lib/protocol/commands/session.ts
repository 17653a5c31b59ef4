import { inClient } from './row.js';

export const SESSION_COMMANDS = [
  inClient('new', '[title]', 'Start a fresh session; this one stays saved', { aliases: ['reset'] }),
  inClient('stop', '', 'Interrupt the turn and end the background processes'),
  inClient('quit', '', 'Leave; the session stays saved', { aliases: ['exit'] }),
];
