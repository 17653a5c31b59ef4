// Ripgrep's answers about files that it cannot reach. The far side lists them and picks those that may match; copies of
// these are then searched here, so that a pattern means just what it does on this machine.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import type { PipedResult } from '../../process/piped.js';
import { emptyFolder, privateFolder, removeFolder } from '../../process/private-folder.js';
import { LinkLost } from '../files.js';
import { globMatcher, type OnRecord, type RipgrepRequest, runRipgrep } from '../ripgrep.js';
import type { Channel, FarFiles } from './files.js';
import { requiredText } from './required-text.js';
import { walk, type WalkOptions } from './walk.js';
import { exactPathsIn, words } from './words.js';

const PICKED_AT_ONCE = 500;
const COPIED_AT_ONCE = 100;
const LARGEST_IN_A_BATCH = 512 * 1024;
const LARGEST_MB = 100;
/** Flags that choose files, which are applied to the listing. */
const CHOOSES = /^--(glob|type|type-add|no-ignore|no-ignore-vcs|max-depth|sort)(=|$)/;
/** In UTF-16 no plain text is found, so such files are always copied. */
const BYTE_ORDER_MARKS = String.raw`-e $'^\xff\xfe' -e $'^\xfe\xff'`;

export interface SearchParts {
  files: FarFiles;
  channel: Channel;
  home: string;
}

export async function searchFar(parts: SearchParts, request: RipgrepRequest, onRecord: OnRecord): Promise<PipedResult> {
  const { flags, folder, name, accepts = () => true, signal } = request;
  const isWhole = name === '' || name === '.';
  let unlisted = '';
  const onUnlisted = (path: string) => (unlisted ||= `${path} cannot be listed (os error)`);
  const options = { ...(await walkOptions(request)), home: parts.home, onUnlisted };
  const batches = isWhole ? walk(parts.files, folder, options, signal) : [[name]];
  const give: OnRecord = (path, ...more) => onRecord(path.toWellFormed(), ...more);
  const copies = flags.includes('--files') ? undefined : new Copies(parts, request, isWhole, give);
  try {
    // A pattern that is wrong is reported before anything is copied.
    const trial = await copies?.run([]);
    if (trial && trial.exitCode !== 1) return trial;
    for await (const batch of batches) {
      const paths = batch.filter((path) => accepts(path.toWellFormed()));
      if (copies) await copies.search(paths);
      else for (const path of paths) if (!signal.aborted) give(path, '', '');
      signal.throwIfAborted();
    }
    const stderr = (copies?.problem || unlisted).toWellFormed();
    return { exitCode: stderr ? 2 : 0, stderr };
  } catch (error) {
    if (signal.aborted) return { stderr: '' };
    throw error;
  } finally {
    copies?.remove();
  }
}

async function walkOptions({ flags, withGit }: RipgrepRequest): Promise<Omit<WalkOptions, 'home' | 'onUnlisted'>> {
  const valuesOf = (start: string) => flags.flatMap((flag) => (flag.startsWith(start) ? flag.slice(start.length) : []));
  const excluded = await Promise.all(
    valuesOf('--glob=!').map(async (glob) => {
      const onlyFolders = glob.endsWith('/');
      return { onlyFolders, matches: await globMatcher(onlyFolders ? glob.slice(0, -1) : glob) };
    }),
  );
  const wanted = await Promise.all(valuesOf('--type-add=wanted:').map(globMatcher));
  const ignoreFiles = ['.gitignore', '.ignore', '.rgignore'].slice(Number(flags.includes('--no-ignore-vcs')));
  return {
    ignoreFiles: flags.includes('--no-ignore') ? [] : ignoreFiles,
    maxDepth: Number(valuesOf('--max-depth=')[0] ?? Infinity),
    skips: (path, isFolder) =>
      (!withGit && basename(path) === '.git') ||
      excluded.some(({ onlyFolders, matches }) => (isFolder || !onlyFolders) && matches(path)) ||
      (!isFolder && !wanted.every((matches) => matches(path))),
  };
}

class Copies {
  /** The first. */
  problem = '';
  private readonly folder = privateFolder();
  private readonly grep: string | undefined;

  constructor(
    private readonly parts: SearchParts,
    private readonly request: RipgrepRequest,
    private readonly isWhole: boolean,
    private readonly onRecord: OnRecord,
  ) {
    const required = requiredText(
      request.flags.find((flag) => flag.startsWith('--regexp='))?.slice('--regexp='.length) ?? '',
    );
    const patterns = required?.texts.flatMap((text) => ['-e', text.replace(/[.[*^$\\]/g, '\\$&')]) ?? [];
    this.grep = required && `grep -l${required.ignoresCase ? 'i' : ''} ${words(patterns)} ${BYTE_ORDER_MARKS}`;
  }

  async search(paths: string[]): Promise<void> {
    const { folder, signal } = this.request;
    while (paths.length > 0) {
      const picked = await this.pick(
        paths.splice(0, PICKED_AT_ONCE).map((path) => ({ path, far: join(folder, path) })),
      );
      while (picked.length > 0) {
        const some = picked.splice(0, COPIED_AT_ONCE);
        const wanted = some.map(({ far }) => far);
        const small = await this.parts.files.readAll(wanted, LARGEST_IN_A_BATCH, signal);
        emptyFolder(this.folder);
        for (const [at, { far }] of some.entries())
          writeFileSync(join(this.folder, nameAt(at)), small.get(far) ?? (await this.readLarge(far)));
        const { exitCode = 0, stderr } = await this.run(some.map(({ path }) => path));
        if (exitCode > 1) this.problem ||= stderr;
        signal.throwIfAborted();
      }
    }
  }

  /** The copies have numbers for names, in the order of `paths`. With none, it tries the pattern on nothing. */
  run(paths: string[]): Promise<PipedResult> {
    if (paths.length === 0) writeFileSync(join(this.folder, nameAt(0)), '');
    const flags = [...this.request.flags.filter((flag) => !CHOOSES.test(flag)), '--no-ignore'];
    const name = this.isWhole ? '' : nameAt(0);
    return runRipgrep({ ...this.request, flags, folder: this.folder, name }, (copy, rest, local) => {
      const path = paths[Number(copy)];
      if (path !== undefined) this.onRecord(path, rest, local);
    });
  }

  remove(): void {
    removeFolder(this.folder);
  }

  private async pick<File extends { far: string }>(files: File[]): Promise<File[]> {
    if (!this.grep) return files;
    const request = `regular ${words(files.map(({ far }) => far))}; ${this.grep} -- /dev/null "\${regular[@]}"`;
    const { output, status, errors } = await this.parts.channel.ask(request, { signal: this.request.signal });
    if (status > 1) this.problem ||= `${errors.split('\n')[0]} (os error)`;
    const matching = new Set(exactPathsIn(output).split('\n'));
    return files.filter(({ far }) => matching.has(far) || far.includes('\n'));
  }

  private async readLarge(path: string): Promise<Buffer | string> {
    const { files } = this.parts;
    const { signal } = this.request;
    try {
      const file = (await files.kindAt(path)) === 'file' ? await files.open(path, signal) : undefined;
      if (!file) return '';
      const start = await file.read(0, 8192);
      // Ripgrep would stop there too.
      if (this.isWhole && start.includes(0) && (start[0] ?? 0) < 0xfe) return '';
      if (file.size <= LARGEST_MB * 1e6) return await file.readAll();
      this.problem ||= `${path} is over ${LARGEST_MB} MB; use grep in the terminal (os error)`;
    } catch (error) {
      if (signal.aborted || error instanceof LinkLost) throw error;
      this.problem ||= `${messageOf(error)} (os error)`;
    }
    return '';
  }
}

const nameAt = (at: number) => String(at).padStart(4, '0');
