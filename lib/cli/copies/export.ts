import { existsSync, mkdtempSync, statSync } from 'node:fs';
import { chmod, mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as tar from 'tar';
import { countOf } from '../../base/amounts.js';
import { codeOf, UsageError } from '../../base/errors.js';
import { expandTilde } from '../../base/paths.js';
import type { Config } from '../../config/config.js';
import { findHome, hermesRoot, homeAt } from '../../config/home.js';
import { existingProfile } from '../../config/profiles.js';
import { OutgoingText } from '../../engine/secrets/outgoing.js';
import { print } from '../output.js';
import { describeDifferences, LIMITS, MANIFEST, type Manifest, MOST_BYTES, MOST_ENTRIES } from './archive-format.js';
import { copyWithoutSecrets } from './clean-copy.js';
import { causeOf } from './notes.js';
import { configOf, profileFiles } from './profile-files.js';
import { withStaging } from './staging.js';

/** Kept free for the manifest, and for marks that are longer than what they replace. */
const SPARE_BYTES = 64 * 1024 ** 2;
const SPARE_ENTRIES = 200;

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
    const { count, manifest } = await stage(config, join(staging, name));
    await tar.create({ file: unfinished, cwd: staging, gzip: true, strict: true, maxReadSize: 1024 ** 2 }, [name]);
    await rename(unfinished, file);
    print(`${describeDifferences(manifest)}Exported ${countOf(count, 'file')} to ${file}, without keys or logins.`);
  });
}

async function stage(config: Config, folder: string): Promise<{ count: number; manifest: Manifest }> {
  const { files, leftOut } = profileFiles(config);
  const manifest: Manifest = { version: 1, changed: [], left_out: leftOut, doubtful: [] };
  const boards = join(hermesRoot(), 'tui', 'kanban');
  if (config.home.profile !== 'default' && existsSync(boards))
    leftOut.push({ path: boards, why: 'boards go with the default profile' });
  const outgoing = new OutgoingText(
    config,
    files.flatMap(({ path }) => path.split('/')),
  );
  const folders = new Set<string>();
  let [count, bytes] = [0, 0];
  for (const file of files) {
    const { path, stats } = file;
    const copy = join(folder, path);
    try {
      if (bytes + stats.size > MOST_BYTES - SPARE_BYTES || count + folders.size > MOST_ENTRIES - SPARE_ENTRIES)
        throw new Error(`an archive holds at most ${LIMITS}`);
      await mkdir(dirname(copy), { recursive: true });
      for (let above = dirname(path); above !== '.'; above = dirname(above)) folders.add(above);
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
    }
  }
  await mkdir(dirname(join(folder, MANIFEST)), { recursive: true });
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  return { count, manifest };
}
