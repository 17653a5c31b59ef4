import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import * as tar from 'tar';
import { makePrivateFolder } from '../../base/folders.js';
import { isCredentialName } from '../../base/secrets/files.js';
import { findHome, homeAt } from '../../config/home.js';
import { expandTilde } from '../../base/paths.js';
import { existingProfile, freeProfile } from '../../config/profiles.js';
import { learnSecrets, withoutSecrets } from '../../config/strip-secrets.js';
import { countOf } from '../../base/amounts.js';
import { messageOf, UsageError } from '../../base/errors.js';
import { homeFiles } from './home-files.js';
import { print } from '../output.js';

const EXPORTED = ['config.yaml', 'SOUL.md', 'memories', 'skills', 'skill-bundles', 'tui'];
const MAX_UNPACKED_BYTES = 4 * 1024 ** 3;
const MAX_ENTRIES = 200_000;

export async function exportProfile(name = findHome().profile, { output = `${name}.tar.gz` }): Promise<void> {
  const home = homeAt(existingProfile(name));
  const file = resolve(expandTilde(output));
  if (existsSync(file) || !existsSync(dirname(file)))
    throw new UsageError(`${file} exists, or its folder does not; name another with -o.`);
  learnSecrets(home);
  const staging = mkdtempSync(join(tmpdir(), 'hermes-export-'));
  try {
    mkdirSync(join(staging, name));
    const paths = homeFiles(home, EXPORTED).filter((path) => !isCredentialName(basename(path)));
    for (const path of paths) {
      const [source, copy] = [join(home.root, path), join(staging, name, path)];
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(copy, withoutSecrets(readFileSync(source), source === home.config), {
        mode: statSync(source).mode,
      });
    }
    await tar.create({ file, cwd: staging, gzip: true, mode: 0o600 }, [name]);
    print(`Exported ${countOf(paths.length, 'file')} to ${file}, without keys or logins.`);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

export async function importProfile(
  archive: string,
  { name = basename(archive).replace(/\.(tar\.gz|tgz|tar)$/, '') },
): Promise<void> {
  const file = resolve(expandTilde(archive));
  if (name === 'default') throw new UsageError('The default profile cannot be replaced; choose a name with --name.');
  const folder = freeProfile(name);
  await vet(file);
  makePrivateFolder(dirname(folder));
  const staging = mkdtempSync(join(dirname(folder), '.import-'));
  try {
    // The filter holds even if the file is swapped after it was vetted.
    await tar.extract({
      file,
      cwd: staging,
      strip: 1,
      strict: true,
      preserveOwner: false,
      filter: (_, entry) => 'type' in entry && isPlain(entry),
    });
    renameSync(staging, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  print(
    `Imported the profile ${name}; use it with -p ${name}. Its settings and plugins can run code, so read them first if it is not your own.`,
  );
}

function isPlain({ type, path }: tar.ReadEntry): boolean {
  return (type === 'File' || type === 'Directory') && !path.startsWith('/') && !path.split(/[/\\]/).includes('..');
}

/** An archive with anything but files and folders inside one top folder is refused whole. */
async function vet(file: string): Promise<void> {
  const tops = new Set<string | undefined>();
  let [bytes, entries] = [0, 0];
  let problem: string | undefined;
  const onReadEntry = (entry: tar.ReadEntry) => {
    tops.add(entry.type === 'File' && !entry.path.includes('/') ? undefined : entry.path.split('/')[0]);
    bytes += entry.size;
    if (!isPlain(entry)) problem ??= `${entry.path} is a link, or leads outside the profile`;
    if (bytes > MAX_UNPACKED_BYTES || ++entries > MAX_ENTRIES) problem ??= 'it is too large';
  };
  await tar.list({ file, strict: true, onReadEntry }).catch((error: unknown) => (problem ??= messageOf(error)));
  if (tops.size !== 1 || tops.has(undefined)) problem ??= 'it does not hold exactly one profile folder';
  if (problem)
    throw new UsageError(`Cannot import ${file}: ${problem}. Use an archive made by "hermes-tui profile export".`);
}
