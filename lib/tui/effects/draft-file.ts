// Each screen keeps its unsent draft in a file named by workspace and process, for the next screen to take over.
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../base/digest.js';
import { isRunning } from '../../base/processes.js';
import { writeAtomically } from '../../base/atomic-write.js';
import type { Home } from '../../config/home.js';

export interface SavedDraft {
  text: string;
  pastes: Readonly<Record<string, string>>;
}

const isAnotherScreen = (pid: number) => pid !== process.pid && isRunning(pid);

async function readDraft(path: string): Promise<SavedDraft | undefined> {
  const { version, text, pastes } = JSON.parse(await readFile(path, 'utf8')) as SavedDraft & { version: unknown };
  return version === 1 && typeof text === 'string' && pastes instanceof Object ? { text, pastes } : undefined;
}

export class DraftFile {
  private readonly folder: string;
  private readonly key: string;
  private readonly path: string;

  constructor(home: Home, workspace: string) {
    this.folder = join(home.own, 'drafts');
    this.key = digest(`${hostname()}\0${workspace}`, 16);
    this.path = join(this.folder, `${this.key}-${process.pid}.json`);
  }

  /** Takes over a draft whose screen has gone. Of two screens that try, the rename lets only one have it. */
  async claim(): Promise<SavedDraft | undefined> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const [, key, pid] = /^(\w+)-(\d+)\.json$/.exec(name) ?? [];
      const path = join(this.folder, name);
      if (key !== this.key || isAnotherScreen(Number(pid))) continue;
      try {
        const draft = await readDraft(path);
        if (draft) return await rename(path, this.path).then(() => draft);
      } catch {
        // Another screen was first, or the file is damaged.
      }
    }
    return undefined;
  }

  async save(draft: SavedDraft): Promise<void> {
    if (draft.text === '') return rm(this.path, { force: true });
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeAtomically(this.path, JSON.stringify({ version: 1, ...draft }), 0o600);
  }
}
