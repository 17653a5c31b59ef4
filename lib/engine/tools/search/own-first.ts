// Installed packages must not crowd the project's own code off a page of results.
import { shortPath } from '../../../base/paths.js';
import type { PipedResult } from '../../process/piped.js';
import type { OnRecord, RipgrepRequest } from '../../workspace/ripgrep.js';
import type { Workspace } from '../../workspace/workspace.js';

const INSTALLED = new Set(
  `node_modules bower_components .yarn .pnpm-store .venv venv site-packages dist-packages __pycache__ .tox .nox
  vendor third_party Pods Carthage .gradle .m2 .cargo .bundle .terraform .dart_tool`.split(/\s+/),
);
export const WITHOUT_INSTALLED = [...INSTALLED].map((name) => `--glob=!${name}/`);

const hasInstalled = (folders: string[]) => folders.some((name) => INSTALLED.has(name));
const isInstalled = (file: string) => hasInstalled(file.split('/').slice(0, -1));

/** Where no installed package matches, as in most searches, it is one run. */
export async function searchOwnFirst(
  workspace: Workspace,
  request: RipgrepRequest,
  take: OnRecord,
): Promise<PipedResult> {
  const named = shortPath(request.folder, workspace.folder);
  // Python puts a .gitignore of everything into each virtual environment.
  const flags = hasInstalled(named.split('/')) ? [...request.flags, '--no-ignore-vcs'] : request.flags;
  const met = new AbortController();
  let taken = 0;
  const signal = AbortSignal.any([request.signal, met.signal]);
  const first = await workspace.search({ ...request, flags, signal }, (file, ...rest) => {
    if (isInstalled(file)) return met.abort();
    taken++;
    take(file, ...rest);
  });
  if (!met.signal.aborted) return first;
  await workspace.search({ ...request, flags: [...flags, ...WITHOUT_INSTALLED] }, (file, ...rest) => {
    if (taken-- <= 0) take(file, ...rest);
  });
  return workspace.search({ ...request, flags }, (file, ...rest) => {
    if (isInstalled(file)) take(file, ...rest);
  });
}
