// The files of a workspace that .gitignore leaves, for completion.
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fuzzyFilter } from '../../base/fuzzy.js';
import { runRipgrep } from '../tools/search/ripgrep.js';

const MAX_FILES = 50_000;
const PATIENCE_MS = 3000;
/** Long enough for one name to be typed. */
const KEPT_MS = 5000;

interface Listing {
  paths: string[];
  truncated: boolean;
}

const listings = new Map<string, Promise<Listing>>();

/** With `only`, no other path is kept. */
async function list(folder: string, env: NodeJS.ProcessEnv, only?: string): Promise<Listing> {
  const paths: string[] = [];
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  const flags = ['--files', ...(only ? [`--max-depth=${only.split('/').length}`] : [])];
  const request = { flags, folder, name: '.', isPathsOnly: true, env, signal: stop.signal };
  await runRipgrep(request, (found) => {
    const path = found.replace(/^\.\//, '');
    if (only && path !== only) return;
    if (paths.push(path) >= MAX_FILES || only) stop.abort();
  }).finally(() => clearTimeout(timer));
  return { paths, truncated: stop.signal.aborted };
}

function recentListing(folder: string, env: NodeJS.ProcessEnv): Promise<Listing> {
  const listing =
    listings.get(folder) ?? list(folder, env).finally(() => setTimeout(() => listings.delete(folder), KEPT_MS).unref());
  listings.set(folder, listing);
  return listing;
}

/** The very path comes first, then files whose own name holds the query, then whatever matches with gaps. */
export async function findFiles(
  folder: string,
  env: NodeJS.ProcessEnv,
  query: string,
  limit: number,
): Promise<Listing> {
  const wanted = query.replace(/^\.\//, '');
  const listing = await recentListing(folder, env);
  let { paths } = listing;
  // A file that is typed in full may be newer than the list, or beyond its end. Only ripgrep knows if it is ignored.
  if (!paths.includes(wanted) && (await stat(join(folder, wanted)).catch(() => undefined))?.isFile())
    paths = [...(await list(folder, env, wanted)).paths, ...paths];
  const folded = wanted.toLowerCase();
  const rankOf = (path: string) => {
    if (wanted === '') return path.startsWith('.') ? 2 : Number(path.includes('/'));
    return path === wanted ? 0 : path.toLowerCase().includes(folded, path.lastIndexOf('/') + 1) ? 1 : 2;
  };
  const ranked = fuzzyFilter(wanted, paths, String).map(({ item }) => ({ path: item, rank: rankOf(item) }));
  const best = ranked.sort((one, other) => one.rank - other.rank).slice(0, limit);
  return { paths: best.map(({ path }) => path), truncated: listing.truncated };
}
