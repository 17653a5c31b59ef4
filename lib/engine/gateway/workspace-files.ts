// The files of a workspace that .gitignore leaves, for completion.
import { join } from 'node:path';
import { fuzzyFilter } from '../../base/fuzzy.js';
import type { Workspace } from '../workspace/workspace.js';

const MAX_FILES = 50_000;
const PATIENCE_MS = 3000;
/** Long enough for one name to be typed. */
const KEPT_MS = 5000;

interface Listing {
  paths: string[];
  truncated: boolean;
}

const listings = new Map<Workspace, Promise<Listing>>();

/** With `only`, no other path is kept. */
async function list(workspace: Workspace, env: NodeJS.ProcessEnv, only?: string): Promise<Listing> {
  const paths: string[] = [];
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  const flags = ['--files', ...(only ? [`--max-depth=${only.split('/').length}`] : [])];
  const request = { flags, folder: workspace.folder, name: '.', isPathsOnly: true, env, signal: stop.signal };
  await workspace
    .search(request, (found) => {
      const path = found.replace(/^\.\//, '');
      if (only && path !== only) return;
      if (paths.push(path) >= MAX_FILES || only) stop.abort();
    })
    .finally(() => clearTimeout(timer));
  return { paths, truncated: stop.signal.aborted };
}

function recentListing(workspace: Workspace, env: NodeJS.ProcessEnv): Promise<Listing> {
  const listing =
    listings.get(workspace) ??
    list(workspace, env).finally(() => setTimeout(() => listings.delete(workspace), KEPT_MS).unref());
  listings.set(workspace, listing);
  return listing;
}

/** The very path comes first, then files whose own name holds the query, then whatever matches with gaps. */
export async function findFiles(
  workspace: Workspace,
  env: NodeJS.ProcessEnv,
  query: string,
  limit: number,
): Promise<Listing> {
  const wanted = query.replace(/^\.\//, '');
  await workspace.open();
  const listing = await recentListing(workspace, env);
  let { paths } = listing;
  // A file that is typed in full may be newer than the list, or beyond its end. Only ripgrep knows if it is ignored.
  if (!paths.includes(wanted) && (await workspace.files.entryAt(join(workspace.folder, wanted))) === 'file')
    paths = [...(await list(workspace, env, wanted)).paths, ...paths];
  const folded = wanted.toLowerCase();
  const rankOf = (path: string) => {
    if (wanted === '') return path.startsWith('.') ? 2 : Number(path.includes('/'));
    return path === wanted ? 0 : path.toLowerCase().includes(folded, path.lastIndexOf('/') + 1) ? 1 : 2;
  };
  const ranked = fuzzyFilter(wanted, paths, String).map(({ item }) => ({ path: item, rank: rankOf(item) }));
  const best = ranked.sort((one, other) => one.rank - other.rank).slice(0, limit);
  return { paths: best.map(({ path }) => path), truncated: listing.truncated };
}
