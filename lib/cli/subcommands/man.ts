import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.js';

/** Opens the page by path, so that it works whether or not the install put it on the MANPATH. */
export function openManual(topic: string | undefined): void {
  if (topic && topic !== 'config') throw new UsageError('The pages are "hermes-tui man" and "hermes-tui man config".');
  const page = fileURLToPath(new URL(topic ? '../man/hermes-tui-config.5' : '../man/hermes-tui.1', import.meta.url));
  const viewers = [
    ['man', page],
    ['mandoc', ...(process.stdout.isTTY ? ['-a'] : []), page],
  ];
  for (const [viewer = '', ...args] of viewers) {
    const { status, signal } = spawnSync(viewer, args, { stdio: ['inherit', 'inherit', 'ignore'] });
    if (status === 0 || signal) return;
  }
  throw new UsageError(`Neither man nor mandoc could show ${page}; install one of them, or see --help.`);
}
