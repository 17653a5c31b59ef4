// macOS parts accents from their letters, and puts a narrow space in the names of screenshots. Nobody can type either.
import { lstat, readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';

const looksOf = (name: string) => name.normalize('NFC').replace(/\p{Zs}/gu, ' ');
const isThere = (path: string) => lstat(path).then(Boolean, () => false);

/** An absolute path, with each missing name in it replaced by the only one in its folder that looks the same. */
export async function asSpelledOnDisk(path: string): Promise<string> {
  if (/^[!-~]*$/.test(path) || (await isThere(path))) return path;
  const folder = await asSpelledOnDisk(dirname(path));
  const name = basename(path);
  const alike = (await readdir(folder).catch(() => [])).filter((each) => looksOf(each) === looksOf(name));
  return `${folder.replace(/\/$/, '')}/${alike.length === 1 ? alike[0] : name}`;
}
