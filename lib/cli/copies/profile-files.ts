// The one list of what a copy of a profile holds, be it an archive or a snapshot.
import { existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { codeOf } from '../../base/errors.js';
import { expandTilde, isWithin } from '../../base/paths.js';
import { Config } from '../../config/config.js';
import type { Home } from '../../config/home.js';
import { causeOf, type Note } from './notes.js';

/** Sessions come last, so they are what an archive lacks if it cannot hold all. */
const PARTS = ['config.yaml', '.env', 'SOUL.md', 'agents', 'memories', 'skill-bundles', 'skills', 'tui'];
const OTHER_PROFILES = ['profiles', 'active_profile'];
const NOT_COPIED = /^tui\/(checkpoints|containers|quarantine|snapshots|logs|drafts|history[^/]*)$/;
/** Our own locks, caches and half-written files. */
const PASSING = [
  /^tui\/(sockets|rows|baselines|installs\.json|gateway\.sock|mcp-catalogs|sandbox-caches|(config|hermes-sessions)\.cache|screen-settings\.json|export\.json|install-\w+|cron\/ticker-.*)$/,
  /^tui\/(?!plugins\/|skill-backups\/).*\.(lock|claim|tmp|v8-cache)$/,
  /^(memories\/\.?[^/]+\.md|\.?config\.yaml|\.?\.env)\.lock$/,
  /(^|\/)\.hermes-[\w-]+\.tmp$/,
];

export interface ProfileFile {
  /** Within the profile. */
  path: string;
  /** Where it really is, with links followed. */
  source: string;
  stats: Stats;
}

export interface Listing {
  files: ProfileFile[];
  leftOut: Note[];
}

/** Settings that cannot be read must not stop a copy, which may be the way to mend them. */
export async function configOf(home: Home): Promise<Config> {
  const config = new Config(home, process.env);
  await config.refresh().catch(() => {});
  return config;
}

export function profileFiles({ home, settings }: Config): Listing {
  const { root } = home;
  const skillFolders = [...settings['skills.external_dirs'], settings['skills.create_dir'] || 'skills']
    .map((folder) => resolve(root, expandTilde(folder)))
    .filter((folder) => existsSync(folder));
  const isInside = (folder: string) => folder !== root && isWithin(root, folder);
  const parts = [...new Set([...PARTS, ...skillFolders.filter(isInside).map((folder) => relative(root, folder))])];
  const { files, leftOut } = filesBelow(
    root,
    parts.filter((part) => !parts.some((other) => part.startsWith(`${other}/`))),
  );
  for (const path of new Set(skillFolders))
    if (!isInside(path)) leftOut.push({ path, why: 'skills outside the profile' });
  for (const path of existsSync(root) ? readdirSync(root).sort() : []) {
    const isKnown = OTHER_PROFILES.includes(path) || parts.some((part) => part.split('/')[0] === path);
    if (!isKnown && !isPassing(path)) leftOut.push({ path, why: "not one of hermes-tui's files" });
  }
  return { files, leftOut };
}

export function filesBelow(root: string, parts: string[]): Listing {
  const listing: Listing = { files: [], leftOut: [] };
  /** Returns why it is left out, if that is to be said. `above` are the real folders on the way to it. */
  function add(path: string, above: string[]): string | undefined {
    if (isPassing(path)) return undefined;
    if (!lstatSync(join(root, path), { throwIfNoEntry: false }))
      return path.includes('\uFFFD') ? 'its name is not UTF-8' : undefined;
    if (NOT_COPIED.test(path)) return "logs, typing history, containers' files and earlier copies are not copied";
    // Its objects cannot be searched for keys, and putting them back would move the repository's branches.
    if (basename(path) === '.git') return "git's own data";
    const source = realpathSync(join(root, path));
    const stats = statSync(source);
    if (stats.isFile()) return void listing.files.push({ path, source, stats });
    if (!stats.isDirectory()) return 'neither a file nor a folder';
    if (above.some((folder) => isWithin(source, folder))) return 'a link that leads in a circle';
    const names = readdirSync(source).sort();
    // It links to the machine's own Python, which a restore would then overwrite.
    if (names.includes('pyvenv.cfg')) return 'a virtual environment, which has to be made again';
    for (const name of names) visit(join(path, name), [...above, source]);
    return undefined;
  }
  function visit(path: string, above: string[]): void {
    let why: string | undefined;
    try {
      why = add(path, above);
    } catch (error) {
      why = ['ENOENT', 'ELOOP'].includes(codeOf(error) ?? '') ? 'a link that leads nowhere' : causeOf(error);
    }
    if (why) listing.leftOut.push({ path, why });
  }
  if (existsSync(root)) for (const part of parts) visit(part, [realpathSync(root)]);
  return listing;
}

const isPassing = (path: string) => PASSING.some((pattern) => pattern.test(path));

/** What the program wrote for itself, as opposed to the user's skills and plugins. */
export const isStore = (path: string) => /^tui\/(?!plugins\/|skill-backups\/)/.test(path);
