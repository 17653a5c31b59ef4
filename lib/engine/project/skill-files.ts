import { readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { isWithin } from '../../base/paths.js';

const MAX_DEPTH = 8;
const MAX_FOLDERS = 5000;
const SKIPPED = new Set(
  '.git .github .hub .archive node_modules venv .venv site-packages __pycache__ .tox .cache'.split(' '),
);
const SUPPORT_FOLDERS = new Set(['references', 'templates', 'scripts', 'assets']);

/** The SKILL.md files below a folder, shallowest first. Links are followed, each folder once, and not out of `fence`. */
export async function findSkillFiles(
  root: string,
  fence: string = sep,
  onCut?: (problem: string) => void,
): Promise<string[]> {
  const seen = new Set<string>();
  const found: string[] = [];
  let level = [root];
  for (let depth = 0; depth <= MAX_DEPTH && level.length > 0; depth++) {
    const real = await Promise.all(level.map((folder) => realpath(folder).catch(() => undefined)));
    const fresh = level.filter((_, index) => {
      const path = real[index];
      return path && isWithin(fence, path) && !seen.has(path) && seen.size < MAX_FOLDERS && seen.add(path);
    });
    const listings = await Promise.all(fresh.map((folder) => look(folder, fence)));
    found.push(...listings.flatMap(({ file }) => file ?? []));
    level = listings.flatMap(({ below }) => below).slice(0, MAX_FOLDERS);
  }
  if (seen.size >= MAX_FOLDERS) onCut?.(`Only the first ${MAX_FOLDERS} folders of ${root} were searched.`);
  return found;
}

async function look(folder: string, fence: string): Promise<{ file: string | undefined; below: string[] }> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const own = entries.find(({ name }) => name === 'SKILL.md') ?? entries.find(({ name }) => /^skill\.md$/i.test(name));
  const isUsable = own && (own.isFile() || (await leadsToDocument(join(folder, own.name), fence)));
  const below = entries
    .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
    .filter(({ name }) => !SKIPPED.has(name) && !(own && SUPPORT_FOLDERS.has(name)))
    .map(({ name }) => join(folder, name));
  return { file: isUsable ? join(folder, own.name) : undefined, below: below.sort() };
}

/** A link named SKILL.md could otherwise have a secret sent to the model. */
async function leadsToDocument(path: string, fence: string): Promise<boolean> {
  try {
    const target = await realpath(path);
    return isWithin(fence, target) && /\.md$/i.test(target) && (await stat(target)).isFile();
  } catch {
    return false;
  }
}
