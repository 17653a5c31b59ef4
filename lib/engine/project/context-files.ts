import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { clipMiddle } from '../../base/clip.js';
import { codeOf, messageOf } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { decodeDocument } from './document.js';
import { foldersFromGitRoot } from './project.js';

const HERMES_NAMES = ['.hermes.md', 'HERMES.md'];
const AGENTS_NAMES = ['AGENTS.override.md', 'AGENTS.md'];
const SUBFOLDER_NAMES = [...HERMES_NAMES, ...AGENTS_NAMES, 'CLAUDE.md', '.cursorrules'];
const DOCUMENT = /(\.mdc?|\/\.cursorrules)$/i;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_CURSOR_RULES = 50;
const MAX_ANCESTORS = 5;
const SUBFOLDER_CAP = 32_000;

export interface ContextFile {
  path: string;
  text: string;
  isClipped: boolean;
  /** Why it could not be read. `text` then says so. */
  problem?: string;
  /** For the user, of a file that was read. */
  warning?: string;
}

/** A file that it picks counts as absent, so it displaces no other. */
type Skips = (path: string) => boolean;

/** The characters kept of one file: about a twentieth of the window, at four a token. */
export function capFor(contextWindow: number): number {
  return Math.min(Math.max(Math.floor(contextWindow / 5), 20_000), 500_000);
}

/** The project's instructions. Only the first kind that is found counts. */
export async function readContextFiles(workspace: string, cap: number, skips?: Skips): Promise<ContextFile[]> {
  const folders = foldersFromGitRoot(workspace);
  const first = (paths: string[]) => readFirst(paths, folders[0], cap, skips);
  const kinds = [
    () => [first(folders.toReversed().flatMap((folder) => pathsIn(folder, HERMES_NAMES)))],
    () => folders.map((folder) => first(pathsIn(folder, AGENTS_NAMES))),
    () => [first([join(workspace, 'CLAUDE.md')])],
    async () => (await cursorRules(workspace)).map((path) => first([path])),
  ];
  for (const kind of kinds) {
    const files = (await Promise.all(await kind())).filter((file) => file !== undefined);
    if (files.length > 0) return files;
  }
  return [];
}

/** The instructions of the folders below the workspace that hold these paths, outermost first. */
export async function readSubfolderFiles(paths: string[], workspace: string, skips?: Skips): Promise<ContextFile[]> {
  const folders = new Set(paths.flatMap((path) => foldersAbove(path, workspace)));
  const files = [...folders].map((folder) =>
    readFirst(pathsIn(folder, SUBFOLDER_NAMES), workspace, SUBFOLDER_CAP, skips),
  );
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

/** The home is the user's own, so this file may be a link to anywhere. */
export async function readSoul(home: string, cap: number): Promise<ContextFile | undefined> {
  const path = join(home, 'SOUL.md');
  return existsSync(path) ? readDocument(path, path, cap).catch((error: unknown) => unread(path, error)) : undefined;
}

function pathsIn(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}

function isInside(path: string, folder: string): boolean {
  return path !== folder && isWithin(folder, path);
}

/** The path itself is among them, since it may be a folder. */
function foldersAbove(path: string, workspace: string): string[] {
  const folders: string[] = [];
  for (let folder = path; isInside(folder, workspace); folder = dirname(folder)) folders.unshift(folder);
  // What a dependency tells its own contributors is not this project's word.
  const dependencies = folders.findIndex((folder) => folder.endsWith(`${sep}node_modules`));
  return (dependencies === -1 ? folders : folders.slice(0, dependencies)).slice(-(MAX_ANCESTORS + 1));
}

async function cursorRules(workspace: string): Promise<string[]> {
  const folder = join(workspace, '.cursor', 'rules');
  const listed = existsSync(folder) ? await readdir(folder).catch(() => []) : [];
  const names = listed.filter((name) => name.endsWith('.mdc'));
  return [join(workspace, '.cursorrules'), ...pathsIn(folder, names.sort().slice(0, MAX_CURSOR_RULES))];
}

async function readFirst(paths: string[], root: string, cap: number, skips?: Skips): Promise<ContextFile | undefined> {
  for (const path of paths) {
    // Most are absent, and to learn that from a failure on another thread would hold up the first request.
    const target = existsSync(path) && (await realpath(path).catch(() => undefined));
    // A cloned repository could link its instructions to a secret, and so have it sent to the model unasked.
    if (!target || !isInside(target, root) || !DOCUMENT.test(target) || skips?.(path)) continue;
    const file = await readDocument(path, target, cap).catch((error: unknown) => unread(path, error));
    if (file) return file;
  }
  return undefined;
}

/** The model must not take a project whose instructions it lacks for one that has none. */
function unread(path: string, error: unknown): ContextFile {
  const problem = codeOf(error) ?? messageOf(error);
  return { path, text: `[This file could not be read (${problem}). Tell the user.]`, isClipped: false, problem };
}

async function readDocument(path: string, target: string, cap: number): Promise<ContextFile | undefined> {
  const status = await stat(target);
  if (!status.isFile()) return undefined;
  if (status.size > MAX_BYTES) throw new Error('it is over 4 MiB');
  const { text: untrimmed, warning } = decodeDocument(await readFile(target), path);
  const whole = untrimmed.trim();
  const isClipped = whole.length > cap;
  // 70% of the cap from the head, and 20% from the tail.
  const text = isClipped ? clipMiddle(whole, Math.floor(cap * 0.9), 7 / 9) : whole;
  return text ? { path, text, isClipped, ...(warning && { warning }) } : undefined;
}
