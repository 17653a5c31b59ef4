// As credential-files.ts, for a host or a container. While nothing has changed there, a result costs one exchange.
import { join } from 'node:path';
import { mayHoldSecrets } from '../../base/secrets/files.js';
import { foldersFromFarRoot } from '../project/git-root.js';
import type { FarSide, Workspace } from '../workspace/workspace.js';
import {
  IN_A_HOME,
  MARKS_A_CACHE,
  MOST_IN_A_STORE,
  NEAR_FOLDERS,
  NOT_PARSED,
  NOT_THE_PROJECTS,
} from './credential-files.js';
import { asText, type Credentials, LARGEST_FILE } from './credentials.js';

const MOST_FOLDERS = 10_000;
const DEEP_INTERVAL_MS = 15_000;
const AT_ONCE = 200;

export class FarCredentialFiles {
  /** Resolves once the whole project has been gone through for the first time. */
  complete: Promise<unknown> = Promise.resolve();
  variables: NodeJS.ProcessEnv = {};
  /** From the git root down to the workspace. */
  top: string[] = [];
  private readonly folders = new Map<string, { files: string[]; folders: string[] }>();
  private refreshing = Promise.resolve();
  private deepDueAt = 0;
  /** No interrupt ends these requests, since what they find changed is reported only once. */
  private readonly signal = new AbortController().signal;

  constructor(
    private readonly workspace: Workspace,
    private readonly far: FarSide,
    private readonly credentials: Credentials,
  ) {}

  /** Never rejects, and does not connect: with no link, nothing has come from there. */
  refresh(): Promise<void> {
    return (this.refreshing = this.refreshing.then(() =>
      this.far.isLinked ? this.goNear().catch(() => {}) : undefined,
    ));
  }

  async textsOf(paths: string[]): Promise<Map<string, string>> {
    const files = this.far.isLinked ? await this.far.readAll(paths, LARGEST_FILE, this.signal) : [];
    return new Map([...files].map(([path, bytes]) => [path, asText(bytes)]));
  }

  private async goNear(): Promise<void> {
    const { workspace } = this;
    this.credentials.learnVariables((this.variables = await workspace.usersEnvironment()));
    if (this.top.length === 0) this.top = await workspace.look((files) => foldersFromFarRoot(files, workspace.folder));
    await this.sweep('near', () => [...this.top.slice(0, -1), ...this.project(NEAR_FOLDERS)], this.inHome);
    if (performance.now() < this.deepDueAt) return;
    const isFirst = this.deepDueAt === 0;
    this.deepDueAt = Infinity;
    const deep = this.sweep('deep', () => this.project(MOST_FOLDERS).slice(NEAR_FOLDERS), [])
      .catch(() => {})
      .then(() => (this.deepDueAt = performance.now() + DEEP_INTERVAL_MS));
    if (isFirst) this.complete = deep;
  }

  private get inHome(): string[] {
    return IN_A_HOME.map((name) => join(this.workspace.home, name));
  }

  /** Its folders as far as they are known, nearest the top first. */
  private project(most: number): string[] {
    const queue = [this.workspace.folder];
    for (let at = 0; at < queue.length && queue.length < most; at++)
      for (const folder of this.folders.get(queue[at] as string)?.folders ?? []) queue.push(folder);
    return queue.slice(0, most);
  }

  /** `stores` are files, or folders of which every file counts. */
  private async sweep(name: string, wanted: () => string[], stores: string[]): Promise<void> {
    const folders = new Set([...wanted(), ...stores]);
    if (folders.size === 0) return;
    const files = [...folders].flatMap((folder) => this.folders.get(folder)?.files ?? []);
    const changed = await this.far.changedAmong([...folders, ...files], name, this.signal);
    const due = new Set(changed.filter((path) => !folders.has(path) || stores.includes(path)));
    const unlisted = () => wanted().filter((folder) => !this.folders.has(folder));
    let listing = [...new Set([...changed.filter((path) => folders.has(path)), ...unlisted()])];
    for (; listing.length > 0; listing = unlisted())
      while (listing.length > 0) for (const file of await this.list(listing.splice(0, AT_ONCE), stores)) due.add(file);
    for (const paths = [...due]; paths.length > 0;)
      for (const [path, text] of await this.textsOf(paths.splice(0, AT_ONCE))) this.credentials.learnText(path, text);
  }

  /** Resolves with the files of credentials in them. */
  private async list(paths: string[], stores: string[]): Promise<string[]> {
    const inHome = new Set(this.inHome);
    return [...(await this.far.listAll(paths, this.signal))].flatMap(([path, entries = []]) => {
      const isStore = stores.includes(path);
      const isCache = entries.some(({ name }) => MARKS_A_CACHE.test(name)) && path !== this.workspace.folder;
      const files = entries
        .filter(({ name, kind }) => kind !== 'folder' && (isStore ? !NOT_PARSED.test(name) : mayHoldSecrets(name)))
        .slice(0, isStore ? MOST_IN_A_STORE : undefined)
        .map(({ name }) => join(path, name));
      const folders = entries
        .filter(({ name, kind }) => kind === 'folder' && !isCache && !NOT_THE_PROJECTS.test(name))
        .map(({ name }) => join(path, name));
      this.folders.set(path, { files, folders: folders.filter((folder) => !inHome.has(folder)) });
      return files;
    });
  }
}
