// The files below a far folder, in ripgrep's order and with its rules for what is ignored.
import { dirname, join } from 'node:path';
import { decodeText } from '../../../base/decode.js';
import { shortPath } from '../../../base/paths.js';
import { compileGlob, compilePathGlob } from '../../policy/glob.js';
import type { FarFiles } from './files.js';

const FOLDERS_AT_ONCE = 200;
const LARGEST_IGNORE_FILE = 1024 * 1024;

export interface WalkOptions {
  /** The files that say what is ignored, the weakest first. */
  ignoreFiles: string[];
  /** Takes a path relative to the folder. */
  skips(path: string, isFolder: boolean): boolean;
  maxDepth: number;
  home: string;
  onUnlisted(folder: string): void;
}

/** True if it is ignored, false if it is taken back in. */
type Ignores = (path: string, name: string, isFolder: boolean) => boolean | undefined;

interface Folder {
  path: string;
  depth: number;
  /** The strongest first. */
  ignores: Ignores[];
  entries?: (Folder | string)[];
}

/** Gives paths relative to `top`, as many at a time as are known. */
export async function* walk(files: FarFiles, top: string, options: WalkOptions, signal: AbortSignal) {
  const { ignoreFiles, maxDepth } = options;
  const read = async (wanted: { base: string; path: string }[]) => {
    const paths = wanted.map(({ path }) => path);
    const texts = await files.readAll(paths, LARGEST_IGNORE_FILE, signal);
    return wanted.flatMap(({ base, path }) => {
      const bytes = texts.get(path);
      return bytes ? { base, ignores: parseIgnores(decodeText(bytes).text, base) } : [];
    });
  };
  const above = ignoreFiles.length > 0 ? await read(await ignoreFilesAbove(files, top, options)) : [];
  const root: Folder = { path: top, depth: 1, ignores: above.map(({ ignores }) => ignores).reverse() };
  const unlisted = [root];

  async function listSome(first: Folder): Promise<void> {
    const folders = [...new Set([first, ...unlisted.splice(-FOLDERS_AT_ONCE).reverse()])].filter(
      ({ entries }) => !entries,
    );
    const listings = await files.listAll(
      folders.map(({ path }) => path),
      signal,
    );
    const rules = await read(
      [...listings].flatMap(([base, entries = []]) =>
        ignoreFiles.flatMap((name) =>
          entries.some((each) => each.name === name) ? { base, path: join(base, name) } : [],
        ),
      ),
    );
    for (const folder of folders.reverse()) {
      if (!listings.get(folder.path)) options.onUnlisted(folder.path);
      const own = rules.flatMap(({ base, ignores }) => (base === folder.path ? ignores : []));
      const ignores = [...own.reverse(), ...folder.ignores];
      const entries = (listings.get(folder.path) ?? []).sort((one, other) => (one.name < other.name ? -1 : 1));
      folder.entries = entries.flatMap(({ name, kind }): (Folder | string)[] => {
        const [path, isFolder] = [join(folder.path, name), kind === 'folder'];
        const named = shortPath(path, top);
        if (kind === 'link' || options.skips(named, isFolder) || isIgnored(ignores, path, name, isFolder)) return [];
        if (!isFolder) return [named];
        return folder.depth < maxDepth ? [{ path, depth: folder.depth + 1, ignores }] : [];
      });
      for (const entry of folder.entries.toReversed()) if (typeof entry !== 'string') unlisted.push(entry);
    }
  }

  const stack: (Folder | string)[] = [root];
  let found: string[] = [];
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next === 'string') found.push(next);
    else {
      if (!next.entries) {
        if (found.length > 0) yield found;
        found = [];
        await listSome(next);
      }
      for (const entry of next.entries?.toReversed() ?? []) stack.push(entry);
    }
  }
  if (found.length > 0) yield found;
}

/** The weakest first. In a repository, no .gitignore above it counts. */
async function ignoreFilesAbove(files: FarFiles, top: string, { ignoreFiles, home }: WalkOptions) {
  const folders = [top];
  for (let folder = top; folder !== '/';) folders.unshift((folder = dirname(folder)));
  const root = await files.look((view) => folders.filter((folder) => view.kind(join(folder, '.git'))).at(-1));
  const base = root ?? top;
  const ofGit = [join(home, '.config/git/ignore'), join(base, '.git/info/exclude')].map((path) => ({ base, path }));
  const counts = (folder: string, name: string) => name !== '.gitignore' || !root || folder.length >= root.length;
  return [
    ...(ignoreFiles.includes('.gitignore') ? ofGit : []),
    ...folders
      .slice(0, -1)
      .flatMap((folder) =>
        ignoreFiles.flatMap((name) => (counts(folder, name) ? { base: folder, path: join(folder, name) } : [])),
      ),
  ];
}

function isIgnored(all: Ignores[], path: string, name: string, isFolder: boolean): boolean {
  for (const ignores of all) {
    const answer = ignores(path, name, isFolder);
    if (answer !== undefined) return answer;
  }
  return false;
}

/** The globs are policy's, whose time is bounded whatever a project writes. */
function parseIgnores(text: string, base: string): Ignores {
  const rules = text.split(/\r?\n/).flatMap((line) => {
    const [, not, glob = '', slash] = /^(!)?(.*?)(\/)?$/.exec(line.replace(/(?<![\\ ]) +$/, '')) ?? [];
    if (!glob || line.startsWith('#')) return [];
    const isAnchored = glob.includes('/');
    const matches = isAnchored ? compilePathGlob(glob.replace(/\/\*\*$/, '/*/**')) : compileGlob(glob);
    return { isIgnored: !not, onlyFolders: Boolean(slash), isAnchored, matches };
  });
  return (path, name, isFolder) => {
    const named = shortPath(path, base);
    return rules.findLast((rule) => (isFolder || !rule.onlyFolders) && rule.matches(rule.isAnchored ? named : name))
      ?.isIgnored;
  };
}
