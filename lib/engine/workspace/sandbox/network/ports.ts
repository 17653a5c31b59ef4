import type { Action } from '../../../policy/action.js';

/** To open ports of the user's machine to the sandbox, in the terms of `fetch(localhost:PORT)`. */
export function hostPortAction(ports: number[]): Action {
  return {
    kind: 'fetch',
    destinations: ports.map((port) => ({ url: `tcp://localhost:${port}`, host: 'localhost', port, isPrivate: true })),
    detour: 'Opens this port of yours to sandboxed commands for the rest of this session.',
  };
}
