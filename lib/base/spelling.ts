// macOS parts accents from their letters, and puts a narrow space in the names of screenshots. Nobody can type either.
import { basename, dirname } from 'node:path';

const looksOf = (name: string) => name.normalize('NFC').replace(/\p{Zs}/gu, ' ');

interface Disk {
  entryAt(path: string): Promise<unknown>;
  list(folder: string): Promise<{ name: string }[]>;
}

/** An absolute path, with each missing name in it replaced by the only one in its folder that looks the same. */
export async function asSpelledOnDisk(path: string, disk: Disk): Promise<string> {
  if (/^[!-~]*$/.test(path) || (await disk.entryAt(path))) return path;
  const folder = await asSpelledOnDisk(dirname(path), disk);
  const name = basename(path);
  const alike = (await disk.list(folder).catch(() => [])).filter((each) => looksOf(each.name) === looksOf(name));
  return `${folder.replace(/\/$/, '')}/${alike.length === 1 ? alike[0]?.name : name}`;
}
