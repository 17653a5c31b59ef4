import { spawnSync } from 'node:child_process';

export const BWRAP = ['bwrap', '--dev-bind', '/', '/'];
/** Before a command, gives it process ids of its own, as a container has. */
export const CONTAINER = [...BWRAP, '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
/** Options for a test that needs either. */
export const withNamespaces = {
  skip: spawnSync(CONTAINER[0], [...CONTAINER.slice(1), 'true']).status !== 0 && 'needs bubblewrap',
};
