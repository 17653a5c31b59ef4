import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type FoundPlugin, MODULE } from './folders.js';

/** All that can be learnt of a plugin that does not load. What cannot be read may say anything. */
export async function mentions({ path }: FoundPlugin, word: string): Promise<boolean> {
  const isIn = async (file: string): Promise<boolean> => {
    if (MODULE.test(file)) return (await readFile(file)).includes(word);
    for (const entry of await readdir(file, { withFileTypes: true })) {
      const isOwn = entry.isDirectory() ? !/^(node_modules$|\.)/.test(entry.name) : MODULE.test(entry.name);
      if (isOwn && (await isIn(join(file, entry.name)))) return true;
    }
    return false;
  };
  return isIn(path).catch(() => true);
}
