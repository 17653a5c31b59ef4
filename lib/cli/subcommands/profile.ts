import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../base/folders.js';
import { writeAtomically } from '../../base/atomic-write.js';
import { activeProfile, findHome, hermesRoot, homeAt } from '../../config/home.js';
import { existingProfile, freeProfile, profileNames } from '../../config/profiles.js';
import { listEngines } from '../../config/sockets.js';
import { statusAt } from '../../client/sockets.js';
import { columns } from '../../base/columns.js';
import { UsageError } from '../../base/errors.js';
import { print } from '../output.js';

const CLONED = ['config.yaml', '.env', 'SOUL.md', 'skills', 'skill-bundles', 'agents'];

export function list(): void {
  const { profile } = findHome();
  print(columns(profileNames().map((name) => [`${name === profile ? '*' : ' '} ${name}`, existingProfile(name)])));
}

export function create(name: string, { clone }: { clone?: boolean }): void {
  const folder = freeProfile(name);
  const { root } = findHome();
  makePrivateFolder(folder);
  for (const file of clone ? CLONED : []) {
    if (existsSync(join(root, file)))
      cpSync(join(root, file), join(folder, file), { recursive: true, dereference: true });
  }
  print(`Created ${folder}. Use it with -p ${name}, or for good with "hermes-tui profile use ${name}".`);
}

export async function use(name: string): Promise<void> {
  existingProfile(name);
  const marker = join(hermesRoot(), 'active_profile');
  if (name === 'default') rmSync(marker, { force: true });
  else await writeAtomically(marker, `${name}\n`);
  print(`The active profile is ${name}, for Hermes Agent too.`);
}

export async function remove(name: string, { yes }: { yes?: boolean }): Promise<void> {
  if (name === 'default') throw new UsageError('The default profile holds the others, and cannot be deleted.');
  const folder = existingProfile(name);
  const answers = await Promise.all(listEngines(homeAt(folder)).map(({ socket }) => statusAt(socket)));
  if (answers.some(Boolean))
    throw new UsageError(`The profile ${name} is in use; quit its sessions and stop its gateway first.`);
  if (!yes) throw new UsageError(`This deletes ${folder}, with its sessions, memory and keys; add --yes to do so.`);
  if (activeProfile(hermesRoot()) === name) await use('default');
  rmSync(folder, { recursive: true });
  print(`Deleted ${folder}.`);
}
