// What a project on the far side brings. Only its text and the rules that tighten count: none of its code runs here.
import { dirname, join } from 'node:path';
import { decodeFile } from '../../base/decode.js';
import { isWithin } from '../../base/paths.js';
import type { Settings } from '../../config/settings.js';
import type { Rule } from '../policy/rules.js';
import { realPathIn } from '../workspace/far/files.js';
import type { FarSide, Workspace } from '../workspace/workspace.js';
import { type ContextFile, fitted, unread } from './context-file.js';
import { AGENTS_NAMES, DOCUMENT, foldersAbove, HERMES_NAMES, SUBFOLDER_CAP } from './context-files.js';
import { foldersFromFarRoot } from './git-root.js';

const CLAUDE_NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const ALL_NAMES = [...HERMES_NAMES, ...AGENTS_NAMES, ...CLAUDE_NAMES, '.cursorrules'];
const LARGEST_DOCUMENT = 4 * 1024 * 1024;
const LARGEST_SETTINGS = 256 * 1024;

const pathsIn = (folders: string[], names: string[]) =>
  folders.flatMap((folder) => names.map((name) => join(folder, name)));

/** The instructions that always hold, chosen as on this machine. */
export async function readFarInstructions(workspace: Workspace, far: FarSide, cap: number): Promise<ContextFile[]> {
  const folders = await workspace.look((files) => foldersFromFarRoot(files, workspace.folder));
  const found = await documentsIn(folders, folders[0], workspace, far, cap);
  const first = (paths: string[]) => paths.flatMap((path) => found.get(path) ?? []).slice(0, 1);
  const ofHermes = first(pathsIn(folders.toReversed(), HERMES_NAMES));
  const ours = ofHermes.length > 0 ? ofHermes : folders.flatMap((folder) => first(pathsIn([folder], AGENTS_NAMES)));
  const files = [...ours, ...pathsIn(folders, CLAUDE_NAMES).flatMap((path) => first([path]))];
  return eachTextOnce(files.length > 0 ? files : first([join(workspace.folder, '.cursorrules')]));
}

/** Those of the folders below the workspace that hold these paths, outermost first. */
export async function readFarSubfolders(paths: string[], workspace: Workspace, far: FarSide): Promise<ContextFile[]> {
  const folders = [...new Set(paths.flatMap((path) => foldersAbove(path, workspace.folder)))];
  const found = await documentsIn(folders, workspace.folder, workspace, far, SUBFOLDER_CAP);
  return folders.flatMap((folder) => {
    const named = (names: string[]) => pathsIn([folder], names).flatMap((path) => found.get(path) ?? []);
    const files = [...named([...HERMES_NAMES, ...AGENTS_NAMES]).slice(0, 1), ...named(CLAUDE_NAMES)];
    return eachTextOnce(files.length > 0 ? files : named(['.cursorrules']));
  });
}

const eachTextOnce = (files: ContextFile[]) =>
  files.filter((file, at) => files.findIndex(({ text }) => text === file.text) === at);

async function documentsIn(folders: string[], root: string, workspace: Workspace, far: FarSide, cap: number) {
  const named = await workspace.look((files) =>
    pathsIn(folders, ALL_NAMES).flatMap((path) => {
      try {
        const real = files.kind(path) && realPathIn(files, path);
        // A cloned repository could link its instructions to a secret, and so have it sent to the model unasked.
        return real && files.kind(real) === 'file' && isWithin(root, real) && DOCUMENT.test(real) ? { path, real } : [];
      } catch {
        return [];
      }
    }),
  );
  const texts = await far.readAll([...new Set(named.map(({ real }) => real))], LARGEST_DOCUMENT);
  const found = new Map<string, ContextFile>();
  for (const { path, real } of named) {
    const bytes = texts.get(real);
    const read = bytes && decodeFile(bytes, path);
    const file = read
      ? fitted(path, read.text.replace(/\r\n?/g, '\n'), cap, read.warning)
      : unread(path, 'it is over 4 MiB, or not readable');
    if (file.text) found.set(path, { ...file, real });
  }
  return found;
}

interface FarSettings {
  own?: { path: string; settings: Settings };
  claudeRules: Rule[];
}

/** Reads the settings of a far project, and parses them again only once they have changed. */
export class FarSettingsFiles {
  private known: { texts: string; read: FarSettings } | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly far: FarSide,
    /** From the git root down to the workspace. */
    readonly folders: [string, ...string[]],
  ) {}

  /** Throws while `.hermes/config.yaml` is broken, since its deny rules would otherwise lapse. */
  async read(): Promise<FarSettings> {
    const { workspace, far } = this;
    // What lies in the user's home folder is no project's.
    const folders = this.folders.filter((folder) => folder !== workspace.home);
    const own = folders[0] === this.folders[0] ? join(this.folders[0], '.hermes/config.yaml') : undefined;
    const paths = [
      ...(own ? [own] : []),
      ...pathsIn(folders, ['.claude/settings.json', '.claude/settings.local.json']),
    ];
    const there = await workspace.look((view) => paths.filter((path) => view.kind(path)));
    const files = await far.readAll(there, LARGEST_SETTINGS);
    const unreadable = there.find((path) => !files.has(path));
    if (unreadable) throw new Error(`${unreadable} in ${far.name} must be a readable file of at most 256 KiB.`);
    const texts = [...files].map(([path, bytes]) => [path, decodeFile(bytes, path).text] as const);
    if (this.known?.texts === JSON.stringify(texts)) return this.known.read;

    const read: FarSettings = { claudeRules: [] };
    for (const [path, text] of texts) {
      if (path === own) {
        const { parseSettings } = await import('../../config/settings/parse.js');
        read.own = { path, settings: parseSettings(path, text, {}, () => {}) };
      } else read.claudeRules.push(...(await this.claudeRulesIn(path, text)));
    }
    this.known = { texts: JSON.stringify(texts), read };
    return read;
  }

  private async claudeRulesIn(path: string, text: string): Promise<Rule[]> {
    const [{ parseJsonDocument }, { ClaudePermissions }] = await Promise.all([
      import('./claude/json-file.js'),
      import('./claude/permissions.js'),
    ]);
    const [folder, [fence]] = [dirname(path), this.folders];
    const place = { folder, base: dirname(folder), fence, workspace: this.workspace.folder, settingsPaths: [path] };
    const { rules } = new ClaudePermissions(parseJsonDocument(path, text), { owner: 'project', ...place });
    return rules.filter(({ effect }) => effect !== 'allow');
  }
}
