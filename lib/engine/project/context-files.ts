import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { claudeFilesIn, instructionsIn, readInstructionText, realFileOf } from '../workspace/instruction-files.js';
import type { ClaudeFile } from './claude/instructions.js';
import { type ContextFile, fitted, Gathering, type Sources, unread } from './context-file.js';
import type { Found } from './found.js';
import { foldersFromGitRoot } from './git-root.js';

export const HERMES_NAMES = ['.hermes.md', 'HERMES.md'];
export const AGENTS_NAMES = ['AGENTS.override.md', 'AGENTS.md'];
export const DOCUMENT = /(\.mdc?|\/\.cursorrules)$/i;
const MAX_CURSOR_RULES = 50;
const MAX_ANCESTORS = 5;
export const SUBFOLDER_CAP = 32_000;

export interface Instructions {
  files: ContextFile[];
  /** Those that were found, and add no text of their own. */
  leftOut: Found[];
}

/** The characters kept of one file: about a twentieth of the window, at four a token. */
export function capFor(contextWindow: number): number {
  return Math.min(Math.max(Math.floor(contextWindow / 5), 20_000), 500_000);
}

/** The instructions that always hold. Claude Code's load beside ours, and Cursor's only where there are no others. */
export async function readContextFiles(
  workspace: string,
  cap: number,
  sources: Sources,
  ofClaude = standingFiles(workspace, sources),
): Promise<Gathering> {
  const folders = foldersFromGitRoot(workspace);
  const gathering = new Gathering(folders[0], sources);
  const first = (paths: string[]) => addFirst(paths, gathering, cap);
  await addClaudeFiles(
    ofClaude.filter(({ isUsers }) => isUsers),
    gathering,
    cap,
  );
  const { length: users } = gathering.files;
  if (!first(folders.toReversed().flatMap((folder) => pathsIn(folder, HERMES_NAMES))))
    for (const folder of folders) first(pathsIn(folder, AGENTS_NAMES));
  await addClaudeFiles(
    ofClaude.filter(({ isUsers }) => !isUsers),
    gathering,
    cap,
  );
  if (gathering.files.length === users) for (const path of await cursorRules(workspace)) first([path]);
  return gathering;
}

/** What holds besides for these paths: the instructions of their folders, outermost first, and rules that name them. */
export async function readSubfolderFiles(paths: string[], workspace: string, sources: Sources): Promise<Instructions> {
  const below = [...new Set(paths.flatMap((path) => foldersAbove(path, workspace)))];
  const names = [...HERMES_NAMES, ...AGENTS_NAMES];
  const holding = below.filter(
    (folder) => claudeFilesIn(folder).length > 0 || pathsIn(folder, [...names, '.cursorrules']).some(realFileOf),
  );
  const standing = standingFiles(workspace, sources);
  const { always = [], called = [] } =
    standing.length > 0 ? await (await import('./claude/instructions.js')).sortByScope(standing, paths) : {};
  if (holding.length + called.length === 0) return { files: [], leftOut: [] };

  const gathering = await readContextFiles(workspace, Infinity, sources, always);
  [gathering.files, gathering.leftOut] = [[], []];
  await addClaudeFiles(called, gathering, SUBFOLDER_CAP, paths);
  for (const folder of holding) {
    const ofClaude = projectFiles([folder], sources);
    addFirst(pathsIn(folder, ofClaude.length > 0 ? names : [...names, '.cursorrules']), gathering, SUBFOLDER_CAP);
    await addClaudeFiles(ofClaude, gathering, SUBFOLDER_CAP, paths);
  }
  return gathering;
}

/** The home is the user's own, so this file may be a link to anywhere. */
export function readSoul(home: string, cap: number): ContextFile | undefined {
  const path = join(home, 'SOUL.md');
  const real = realFileOf(path);
  return real ? readDocument(path, real, cap)?.file : undefined;
}

function standingFiles(workspace: string, sources: Sources): ClaudeFile[] {
  const users = sources.usesUsers ? instructionsIn(sources.usersFolder) : [];
  return [
    ...users.map((path) => ({ path, base: workspace, isUsers: true })),
    ...projectFiles(foldersFromGitRoot(workspace), sources),
  ];
}

function projectFiles(folders: string[], { usersFolder }: Sources): ClaudeFile[] {
  return folders.flatMap((base) =>
    claudeFilesIn(base)
      .filter((path) => isWithin(usersFolder, base) || !isWithin(usersFolder, path))
      .map((path) => ({ path, base })),
  );
}

async function addClaudeFiles(files: ClaudeFile[], gathering: Gathering, cap: number, touched: string[] = []) {
  if (files.length > 0)
    await (await import('./claude/instructions.js')).loadClaudeFiles(files, gathering, cap, touched);
}

function pathsIn(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}

function isInside(path: string, folder: string): boolean {
  return path !== folder && isWithin(folder, path);
}

/** The path itself is among them, since it may be a folder. */
export function foldersAbove(path: string, workspace: string): string[] {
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

/** Whether there was one. */
function addFirst(paths: string[], gathering: Gathering, cap: number): boolean {
  return paths.some((path) => {
    const real = realFileOf(path);
    // A cloned repository could link its instructions to a secret, and so have it sent to the model unasked.
    if (!real || !isInside(real, gathering.root) || !DOCUMENT.test(real) || gathering.holdsBack(path)) return false;
    const read = readDocument(path, real, cap);
    if (read && !gathering.isRepeat(path, real, read.whole)) gathering.add(read.file, real, read.whole);
    return read !== undefined;
  });
}

function readDocument(path: string, real: string, cap: number): { file: ContextFile; whole: string } | undefined {
  try {
    const { whole, warning } = readInstructionText(real);
    return whole ? { file: fitted(path, whole, cap, warning), whole } : undefined;
  } catch (error) {
    return { file: unread(path, error), whole: path };
  }
}
