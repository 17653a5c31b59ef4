// What a command changed on a host or in a container. Only the files that changed come here.
import { shellQuote } from '../../../base/escape.js';
import { splitNul } from '../../process/git.js';
import { ALWAYS_MADE_NAMES, MADE_IF_IGNORED_NAMES } from './cover.js';
import type { FarDisk } from './far-disk.js';
import type { Edit } from './journal.js';
import type { Objects } from './objects.js';
import { childOf, isAmong } from './paths.js';
import { type Limits, OverCap } from './scan.js';
import { LINK, type Version } from './tree.js';
import SCRIPT from './far-snapshot.sh';

const OVER_CAP = 65;
const NO_GIT = 127;
const BYTES_AT_A_TIME = 250_000_000;
const MOST_AT_A_TIME = 500;

export interface FarState {
  tree: string;
  /** Git keeps no permission but that to run, and these must not come back readable. */
  private: Set<string>;
  large: Set<string>;
  skipped: Set<string>;
  umask: number;
}

type FarChange = Pick<Edit, 'path' | 'from' | 'to' | 'movedFrom'> & { isArrival: boolean };

interface Request {
  /** The workspace, as a journal names it. */
  root: string;
  /** Of whoever takes one snapshot after another. */
  name: string;
  before: FarState | undefined;
  limits: Limits;
  objects: Objects;
  signal: AbortSignal;
}

const anyOf = (names: string[]) => names.map((name) => `-name ${shellQuote(name)}`).join(' -o ');
const PROGRAM = `made=(${anyOf(ALWAYS_MADE_NAMES)}) maybe=(${anyOf([...MADE_IF_IGNORED_NAMES, '*env*'])})\n${SCRIPT}`;

/** Those of one disk share an index. They never reject. */
const turns = new WeakMap<FarDisk, Promise<unknown>>();

/** `missed` names what has changed out of sight. */
export function snapshotFar(disk: FarDisk, request: Request) {
  const taken = (turns.get(disk) ?? Promise.resolve()).then(() => take(disk, request));
  turns.set(
    disk,
    taken.catch(() => {}),
  );
  return taken;
}

async function take(disk: FarDisk, { root, name, before, limits, objects, signal }: Request) {
  const run = async (...words: (string | number)[]) => {
    const call = words.map((word) => shellQuote(String(word))).join(' ');
    const { output, status, errors } = await disk.run(`${PROGRAM}\n${call}`, signal);
    if (status === NO_GIT) throw new OverCap(lacksGit(disk));
    if (status !== 0)
      throw new (status === OVER_CAP ? OverCap : Error)(errors.split('\n').at(-1) || 'git failed there');
    return output;
  };
  const caps = [limits.files, Math.floor(limits.bytes / 1024), Math.floor(limits.fileBytes)];
  const output = await run('snapshot', disk.folder, name, before?.tree ?? '', ...caps);
  const [notes = '', facts = '', ...records] = splitNul(output.toString('latin1'));
  const lines = notes.split('\n');
  const noted = (letter: string) => new Set(lines.flatMap((line) => (line[0] === letter ? line.slice(1) : [])));
  const [umask = '', tree = ''] = facts.split('\n');
  const state: FarState = {
    tree,
    private: noted('p'),
    large: noted('l'),
    skipped: noted('s'),
    umask: parseInt(umask, 8),
  };
  if (!before) return { state, changes: [], missed: [] };

  const { changes, missed } = changesIn(records, before, state, root);
  const hashes = new Set(changes.flatMap(({ from, to }) => [from?.hash ?? [], to?.hash ?? []].flat()));
  const lacking = [...hashes].filter((hash) => objects.sizeOf(hash) === 0);
  const step = Math.max(1, Math.min(MOST_AT_A_TIME, Math.floor(BYTES_AT_A_TIME / limits.fileBytes)));
  for (let at = 0; at < lacking.length; at += step) {
    const asked = lacking.slice(at, at + step);
    let rest = await run('blobs', ...asked);
    for (const hash of asked) {
      const start = rest.indexOf('\n') + 1;
      const end = start + Number(rest.toString('latin1', 0, start).split(' ')[2]);
      if ((await objects.put(rest.subarray(start, end))) !== hash)
        throw new Error('git gave other contents than it had named');
      rest = rest.subarray(end + 1);
    }
  }
  return { state, changes, missed };
}

export const hasGit = async (disk: FarDisk, signal: AbortSignal) =>
  (await disk.run('type -P git', signal)).status === 0;
export const lacksGit = ({ name }: FarDisk) => `there is no git in ${name}, and the folder is not mounted here`;

function changesIn(records: string[], before: FarState, after: FarState, root: string) {
  const blind = new Set(
    [before, after].flatMap(({ large, skipped }) => [...large, ...skipped].map((path) => childOf(root, path))),
  );
  const missed = new Set([...before.large].filter((path) => !after.large.has(path)));
  for (const path of before.skipped) if (!after.skipped.has(path)) missed.add(path);
  const found: (FarChange & { isOld: boolean })[] = [];
  for (let at = 0; at + 1 < records.length; at += 2) {
    const [oldMode = '', newMode = '', oldHash = '', newHash = '', , age] = (records[at] ?? '').slice(1).split(' ');
    const name = records[at + 1] ?? '';
    const path = childOf(root, name);
    // The far side's word is never a way out of the workspace.
    if (name.split('/').includes('..') || ![oldHash, newHash].every((hash) => /^[0-9a-f]{40}$/.test(hash)))
      throw new Error('git gave a list of changes that cannot be read');
    // A file that only entered or left the cover was neither created nor deleted.
    if (isAmong(path, blind)) missed.add(name);
    else {
      const [from, to] = [versionOf(oldMode, oldHash, name, before), versionOf(newMode, newHash, name, after)];
      found.push({ path, from, to, isOld: age === 'old', isArrival: false });
    }
  }
  const sources = new Map(found.flatMap(({ path, from }) => (from ? [[from.hash, path]] : [])));
  const changes = found.map(({ isOld, ...change }): FarChange => {
    const source = change.to && sources.get(change.to.hash);
    const isArrival = isOld && change.to !== undefined && source === undefined;
    return { ...change, isArrival, movedFrom: source === change.path ? undefined : source };
  });
  return { changes, missed: [...missed] };
}

function versionOf(gitMode: string, hash: string, name: string, state: FarState): Version | undefined {
  const kind = parseInt(gitMode, 8);
  if (kind === 0) return undefined;
  const allowed = state.private.has(name) ? 0o700 : ~state.umask | 0o444;
  return { hash, mode: kind === LINK ? LINK : (kind & 0o100 ? 0o777 : 0o666) & allowed };
}
