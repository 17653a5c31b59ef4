// On Linux the sandbox has the session's temporary folder for its /tmp. The file tools go by the same names.
import { lstatSync } from 'node:fs';
import { isWithin } from '../../base/paths.js';

const TMP = '/tmp';
const NAMED_IN_TMP = /(?<![\w/.~-])\/tmp\/[\w.+-]+/g;

interface TempHost {
  /** Makes it, if need be. */
  ensureFolder(): string;
  isSandboxing(): Promise<boolean>;
}

export class SharedTemp {
  folder: string | undefined;
  /** The entries of the real /tmp that the sandbox is shown, such as the way to a workspace there. */
  readonly shown = new Set<string>();

  constructor(private readonly host: TempHost) {}

  /** Where a path that the model names lies. What only the real /tmp has is still found there. */
  async locate(path: string): Promise<string> {
    if (process.platform !== 'linux' || !isWithin(TMP, path)) return path;
    const entry = path.split('/').slice(0, 3).join('/');
    if (entry.endsWith('/..') || (exists(entry) && !this.has(entry))) return path;
    const isOwn = (this.has(entry) && !exists(entry)) || (await this.host.isSandboxing());
    return isOwn ? this.host.ensureFolder() + path.slice(TMP.length) : path;
  }

  /** For a command that runs outside the sandbox. */
  explain(command: string): string | undefined {
    const entry = command.match(NAMED_IN_TMP)?.find((each) => this.has(each));
    return entry && `This ran outside the sandbox, where its ${entry} is ${this.folder}${entry.slice(TMP.length)}`;
  }

  private has(entry: string): boolean {
    return this.folder !== undefined && !this.shown.has(entry) && exists(this.folder + entry.slice(TMP.length));
  }
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
