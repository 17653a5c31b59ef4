// Which parts of a workspace a checkpoint leaves out. Being ignored by git is no reason by itself.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { projectGit, splitNul, toText } from '../../process/git.js';
import { childOf, isAmong, onDisk } from './paths.js';

const listed = (names: string) => names.trim().split(/\s+/);
const anyOf = (names: string[]) => new RegExp(`^(${names.join('|').replaceAll('.', '\\.').replaceAll('*', '.+')})$`);
/** Nothing but an install or a build makes a folder of these names. */
export const ALWAYS_MADE_NAMES = listed(`node_modules bower_components __pycache__ *.egg-info .tox .nox .gradle .next
  .nuxt .svelte-kit .turbo .parcel-cache .angular .dart_tool .stack-work .zig-cache .mypy_cache .pytest_cache .ruff_cache`);
/** People give these names to folders of their own too. */
export const MADE_IF_IGNORED_NAMES =
  listed(`dist build .build _build cmake-build-* target obj coverage htmlcov vendor deps
  Pods DerivedData zig-out dist-newstyle _site .cache .output .tap .nyc_output .pnpm-store`);
const ALWAYS_MADE = anyOf(ALWAYS_MADE_NAMES);
const MADE_IF_IGNORED = anyOf(MADE_IF_IGNORED_NAMES);
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG', 'conda-meta'];
const NAMED_LIKE_MARKED = /env|cache|^target$/i;
const FRESH_MS = 5 * 60_000;

export interface Room {
  files: number;
  bytes: number;
}

interface Rules {
  at: number;
  /** Wholly ignored: git tracks nothing in them. */
  ignored: Set<string>;
  /** The largest of them, for which there is no room. */
  leftOut: Set<string>;
  isMade: Map<string, boolean>;
}

/** What git says of each repository is remembered for a while, since asking costs as much as a scan. */
export class Cover {
  private readonly repositories = new Map<string, Rules>();

  forget(): void {
    this.repositories.clear();
  }

  /** For one scan. `room` is what the ignored files of each repository may take. */
  view(room: Room, maxFileBytes: number, signal: AbortSignal) {
    const startedAt = Date.now();
    const rulesOf = async (top: string, since = startedAt - FRESH_MS) => {
      const known = this.repositories.get(top);
      if (known && known.at >= since) return known;
      const ignored = new Set(
        await listFiles(top, ['--others', '--ignored', '--exclude-standard', '--directory'], signal),
      );
      // A workspace that a repository above it ignores is a project of its own.
      ignored.delete(top);
      const leftOut = await withoutRoom(ignored, room, maxFileBytes, signal);
      const rules = { at: Date.now(), ignored, leftOut, isMade: new Map<string, boolean>() };
      this.repositories.set(top, rules);
      return rules;
    };
    return {
      leftOutIn: async (top: string) => (await rulesOf(top)).leftOut,
      /** Whether a build or an install makes the folder again. `top` is its repository, as far as the workspace goes. */
      async isMade(folder: string, names: string[], top: string | undefined): Promise<boolean> {
        const likelihood = likelihoodOf(folder, names);
        if (!likelihood || top === undefined) return likelihood === 'sure';
        const known = (await rulesOf(top)).isMade.get(folder);
        if (known !== undefined) return known;
        const { ignored, isMade } = await rulesOf(top, startedAt);
        const isUntracked = async () => (await listFiles(top, ['--', toText(folder)], signal)).length === 0;
        const answer = isAmong(folder, ignored) || (likelihood === 'sure' && (await isUntracked()));
        isMade.set(folder, answer);
        return answer;
      },
    };
  }
}

export function isInRepository(folder: string): boolean {
  return existsSync(onDisk(childOf(folder, '.git'))) || (folder !== '/' && isInRepository(dirname(folder)));
}

function likelihoodOf(folder: string, names: string[]): 'sure' | 'if ignored' | undefined {
  const name = basename(folder);
  const isMarked = MARKERS.some((marker) => names.includes(marker));
  if (ALWAYS_MADE.test(name) || (isMarked && NAMED_LIKE_MARKED.test(name))) return 'sure';
  return isMarked || MADE_IF_IGNORED.test(name) ? 'if ignored' : undefined;
}

/** Without git, or in a repository that it refuses to read, nothing is ignored. */
async function listFiles(top: string, flags: string[], signal: AbortSignal): Promise<string[]> {
  try {
    const { output } = await projectGit(toText(top), signal)(['ls-files', '-z', ...flags]);
    return splitNul(output).map((path) => (path === './' ? top : childOf(top, path.replace(/\/$/, ''))));
  } catch {
    signal.throwIfAborted();
    return [];
  }
}

/** The smallest get the room, so that a data set does not crowd out the notes beside it. */
async function withoutRoom(ignored: Set<string>, room: Room, maxFileBytes: number, signal: AbortSignal) {
  const shares: [path: string, share: number][] = [];
  for (const top of ignored) {
    let [files, bytes] = [0, 0];
    const share = () => Math.max(files / room.files, bytes / room.bytes);
    const waiting = [top];
    for (let path; share() <= 1 && (path = waiting.pop());) {
      try {
        const stats = lstatSync(onDisk(path));
        const names = stats.isDirectory() ? readdirSync(onDisk(path), 'latin1') : [];
        if (!likelihoodOf(path, names)) for (const name of names) waiting.push(childOf(path, name));
        if (stats.isFile() && stats.size <= maxFileBytes) bytes += stats.size;
      } catch {
        // It has gone, or cannot be read, and takes no room.
      }
      if (++files % 1000 === 0) await breathe(undefined, { signal });
    }
    shares.push([top, share()]);
  }
  let taken = 0;
  return new Set(shares.sort((a, b) => a[1] - b[1]).flatMap(([path, share]) => ((taken += share) > 1 ? path : [])));
}
