import { existsSync, mkdtempSync, statSync } from 'node:fs';
import { chmod, mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { countOf } from '../../base/amounts.js';
import { codeOf, UsageError } from '../../base/errors.js';
import { expandTilde } from '../../base/paths.js';
import type { Config } from '../../config/config.js';
import { findHome, hermesRoot, homeAt } from '../../config/home.js';
import { existingProfile } from '../../config/profiles.js';
import { OutgoingText } from '../../engine/secrets/outgoing.js';
import { print } from '../output.js';
import { describeDifferences, LIMITS, MANIFEST, type Manifest, MOST_BYTES, MOST_ENTRIES } from './archive-format.js';
import { ArchiveWriter } from './archive-writer.js';
import { copyWithoutSecrets } from './clean-copy.js';
import { causeOf } from './notes.js';
import { configOf, profileFiles } from './profile-files.js';
import { withStaging } from './staging.js';

/** Kept free for the manifest, and for marks that are longer than what they replace. */
const SPARE_BYTES = 64 * 1024 ** 2;

export async function exportProfile(name = findHome().profile, { output = `${name}.tar.gz` }): Promise<void> {
  const config = await configOf(homeAt(existingProfile(name)));
  const file = resolve(expandTilde(output));
  if (existsSync(file) || !existsSync(dirname(file)))
    throw new UsageError(`${file} exists, or its folder does not; name another with -o.`);
  const staging = mkdtempSync(join(tmpdir(), 'hermes-export-'));
  // It gets its name last, so that a half-made one is never taken for whole.
  const unfinished = join(dirname(file), `.hermes-${process.pid}-export.tmp`);
  await withStaging([staging, unfinished], async () => {
    await writeFile(unfinished, '', { mode: 0o600, flag: 'wx' }).catch((error: unknown) => {
      throw new UsageError(`Cannot write ${file} (${codeOf(error)}); name another with -o.`);
    });
    const archive = new ArchiveWriter(unfinished, staging, name);
    const { count, manifest } = await fill(archive, config);
    await archive.end();
    await rename(unfinished, file);
    print(`${describeDifferences(manifest)}Exported ${countOf(count, 'file')} to ${file}, without keys or logins.`);
  });
}

async function fill(archive: ArchiveWriter, config: Config): Promise<{ count: number; manifest: Manifest }> {
  const { files, leftOut } = profileFiles(config);
  const manifest: Manifest = { version: 1, changed: [], left_out: leftOut, doubtful: [] };
  const boards = join(hermesRoot(), 'tui', 'kanban');
  if (config.home.profile !== 'default' && existsSync(boards))
    leftOut.push({ path: boards, why: 'boards go with the default profile' });
  const outgoing = new OutgoingText(
    config,
    files.flatMap(({ path }) => path.split('/')),
  );
  let [count, bytes] = [0, 0];
  for (const file of files) {
    const { path, stats } = file;
    const copy = archive.placeFor(path);
    try {
      if (bytes + stats.size > MOST_BYTES - SPARE_BYTES || count + 1 >= MOST_ENTRIES)
        throw new Error(`an archive holds at most ${LIMITS}`);
      await mkdir(dirname(copy), { recursive: true });
      const { changed, doubtful } = await copyWithoutSecrets(file, copy, outgoing);
      await chmod(copy, (stats.mode & 0o777) | 0o400);
      // Sessions are ordered by it.
      await utimes(copy, stats.atime, stats.mtime);
      if (changed) manifest.changed.push({ path, why: changed });
      if (doubtful) manifest.doubtful.push({ path, why: doubtful });
      bytes += statSync(copy).size;
      count++;
    } catch (error) {
      leftOut.push({ path, why: causeOf(error) });
      await rm(copy, { force: true });
      continue;
    }
    await archive.add(path);
  }
  await mkdir(dirname(archive.placeFor(MANIFEST)), { recursive: true });
  await writeFile(archive.placeFor(MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  await archive.add(MANIFEST);
  return { count, manifest };
}
