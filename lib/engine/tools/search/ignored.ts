import { withTimeLimit } from '../../../base/waiting.js';
import { WITHOUT_INSTALLED } from './own-first.js';
import type { RipgrepRequest } from '../../workspace/ripgrep.js';
import type { Workspace } from '../../workspace/workspace.js';

const MOST_NAMED = 5;
const TIME_LIMIT_MS = 1000;

/** For a search that found nothing: some files that it would have found, were they not ignored. */
export function findIgnored(
  workspace: Workspace,
  request: Omit<RipgrepRequest, 'isPathsOnly'>,
  accepts: (file: string) => boolean,
) {
  return withTimeLimit(TIME_LIMIT_MS, request.signal, async (limit) => {
    const found: string[] = [];
    const enough = new AbortController();
    const signal = AbortSignal.any([limit, enough.signal]);
    for (const narrowing of [WITHOUT_INSTALLED, []]) {
      const flags = [...request.flags, '--no-ignore', '--sort=none', ...narrowing];
      await workspace.search({ ...request, accepts, flags, isPathsOnly: true, signal }, (file) => {
        if (accepts(file) && found.push(file) === MOST_NAMED) enough.abort();
      });
      if (found.length > 0) break;
    }
    return found.sort();
  });
}
