import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { clipMiddle } from '../../text/clip.js';
import { decodeText } from '../../text/decode.js';
import { foldersFromGitRoot } from './project.js';

const NAMES = ['AGENTS.override.md', 'AGENTS.md'];
const MAX_CHARACTERS = 40_000;
const MAX_BYTES = 4 * 1024 * 1024;
const HEAD_SHARE = 7 / 9;

export interface ContextFile {
  path: string;
  text: string;
}

/** The project's instructions, from its git root down to the workspace. Outside git, the workspace's alone. */
export async function readContextFiles(workspace: string): Promise<ContextFile[]> {
  const folders = foldersFromGitRoot(workspace);
  const files = await Promise.all(folders.map((folder) => readFirst(folder, folders[0])));
  return files.filter((file) => file !== undefined);
}

async function readFirst(folder: string, root: string): Promise<ContextFile | undefined> {
  for (const name of NAMES) {
    const path = join(folder, name);
    const text = await readInstructions(path, root).catch(() => '');
    if (text) return { path, text: clipMiddle(text, MAX_CHARACTERS, HEAD_SHARE) };
  }
  return undefined;
}

async function readInstructions(path: string, root: string): Promise<string> {
  const target = await realpath(path);
  // A cloned repository could link its instructions to a secret, and so have it sent to the model unasked.
  const isOwnDocument = target.startsWith(root.endsWith(sep) ? root : root + sep) && /\.md$/i.test(basename(target));
  const status = await stat(target);
  if (!isOwnDocument || !status.isFile() || status.size > MAX_BYTES) return '';
  const { text } = decodeText(await readFile(target));
  return text.replace(/\r\n?/g, '\n').trim();
}
