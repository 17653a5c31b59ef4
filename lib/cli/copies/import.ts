import { createReadStream, existsSync, mkdtempSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as tar from 'tar';
import { messageOf, UsageError } from '../../base/errors.js';
import { makePrivateFolder } from '../../base/folders.js';
import { jsonIn } from '../../base/json.js';
import { expandTilde } from '../../base/paths.js';
import { hermesRoot } from '../../config/home.js';
import { freeProfile } from '../../config/profiles.js';
import { print } from '../output.js';
import { describeDifferences, LIMITS, MANIFEST, Manifest, MOST_BYTES, MOST_ENTRIES } from './archive-format.js';
import { listNotes } from './notes.js';
import { relocateSkills } from './relocate.js';
import { withStaging } from './staging.js';

/** A piece is inflated whole, to as much as a thousand times its size. */
const PIECE_BYTES = 16 * 1024;
/** Above what gzip can reach, so that the sizes in the headers decide. */
const HIGHEST_RATIO = 1100;
const NOT_ONE_FOLDER = 'it does not hold exactly one profile folder';

export async function importProfile(
  archive: string,
  { name = basename(archive).replace(/\.(tar\.gz|tgz|tar)$/, '') },
): Promise<void> {
  const file = resolve(expandTilde(archive));
  if (name === 'default') throw new UsageError('The default profile cannot be replaced; choose a name with --name.');
  const folder = freeProfile(name);
  makePrivateFolder(dirname(folder));
  const staging = mkdtempSync(join(dirname(folder), '.import-'));
  const differences = await withStaging([staging], async () => {
    await unpack(file, staging);
    const said = differencesIn(staging);
    relocateSkills(staging, folder);
    renameSync(staging, folder);
    return said;
  }).catch((error: unknown) => {
    throw new UsageError(
      `Cannot import ${file}: ${messageOf(error)}. Use an archive made by "hermes-tui profile export".`,
    );
  });
  const boards = join(folder, 'tui', 'kanban');
  const why = `all profiles share the boards in ${join(hermesRoot(), 'tui', 'kanban')}; move there those that you want`;
  print(
    `${differences}${listNotes('Not in use', existsSync(boards) ? [{ path: boards, why }] : [])}` +
      `Imported the profile ${name}; use it with -p ${name}. Its settings and plugins can run code, so read them first if it is not your own.`,
  );
}

/** Each entry is judged at its header, and nothing is read after the first that is refused. */
async function unpack(file: string, cwd: string): Promise<void> {
  let problem: Error | undefined;
  let top: string | undefined;
  let [bytes, entries] = [0, 0];
  const flawOf = ({ type, path, size }: tar.ReadEntry) => {
    const names = path.split(/[/\\]/);
    if ((type !== 'File' && type !== 'Directory') || path.startsWith('/') || names.includes('..'))
      return `${path} is a link, or leads outside the profile`;
    if ((top ??= names[0]) !== names[0] || (type === 'File' && names.length === 1)) return NOT_ONE_FOLDER;
    if ((bytes += size) > MOST_BYTES || ++entries > MOST_ENTRIES)
      return `it is too large: ${path} takes it past ${LIMITS}`;
    return undefined;
  };
  const admits = (entry: tar.ReadEntry) => {
    const flaw = flawOf(entry);
    if (flaw) problem ??= new Error(flaw);
    return !problem;
  };
  // It writes as it is fed, so the reading never runs ahead of the disk.
  const unpacker = new tar.UnpackSync({
    cwd,
    strip: 1,
    strict: true,
    preserveOwner: false,
    maxDecompressionRatio: HIGHEST_RATIO,
    filter: (_, entry) => 'type' in entry && admits(entry),
  });
  unpacker.on('error', (error: Error) => (problem ??= error));
  unpacker.on('ignoredEntry', admits);
  for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES }) as AsyncIterable<Buffer>) {
    unpacker.write(piece);
    if (problem) throw problem;
  }
  unpacker.end();
  if (problem || top === undefined) throw problem ?? new Error(NOT_ONE_FOLDER);
}

function differencesIn(folder: string): string {
  const path = join(folder, MANIFEST);
  if (!existsSync(path)) return '';
  const manifest = Manifest.safeParse(jsonIn(readFileSync(path, 'utf8'))).data;
  if (!manifest) throw new Error('it is damaged, or from a newer version');
  return describeDifferences(manifest);
}
