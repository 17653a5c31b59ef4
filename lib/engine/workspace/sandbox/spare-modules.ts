// `npm ci` empties node_modules before it knows that it can fill it. So a spare is kept, and put back if it fails.
import { existsSync, lstatSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { runPiped } from '../../process/piped.js';
import { privateFolder } from '../../process/private-folder.js';
import { type Places, realPaths } from './places.js';

/** npm writes this last. */
const isWhole = (modules: string) => existsSync(join(modules, '.package-lock.json'));

/** Links take no room, but do not reach another disk. */
async function copyTree(from: string, to: string, signal = new AbortController().signal): Promise<boolean> {
  for (const flags of ['-al', '-a']) {
    const launch = { argv: ['cp', flags, from, to], cwd: '/', env: { PATH: '/usr/bin:/bin' } };
    if ((await runPiped(launch, () => {}, signal)).exitCode === 0) return true;
    await rm(to, { recursive: true, force: true });
  }
  return false;
}

/** `store` is out of every command's reach. Call the result once the command has ended; it never rejects. */
export async function keepSpares(folders: string[], { workspace }: Places, store: string, signal: AbortSignal) {
  const spares: { modules: string; holder: string }[] = [];
  for (const modules of folders.filter((path) => isWithin(workspace, path) && isWhole(path))) {
    const holder = privateFolder(store);
    if (await copyTree(modules, join(holder, 'spare'), signal)) spares.push({ modules, holder });
  }
  return async (): Promise<string[]> => {
    const notices = [];
    for (const { modules, holder } of spares) {
      const name = relative(workspace, modules);
      try {
        if (!isWhole(modules) && realPaths([dirname(modules)])[0] === dirname(modules)) {
          await putBack(join(holder, 'spare'), modules);
          notices.push(`npm ci did not finish, so ${name} is back as it was.`);
        }
      } catch (error) {
        notices.push(`npm ci did not finish, and ${name} could not be put back. ${messageOf(error)}`);
      }
      await rm(holder, { recursive: true, force: true }).catch(() => {});
    }
    return notices;
  };
}

async function putBack(spare: string, modules: string): Promise<void> {
  await rm(modules, { recursive: true, force: true });
  if (lstatSync(spare).dev === lstatSync(dirname(modules)).dev) renameSync(spare, modules);
  else if (!(await copyTree(spare, modules))) throw new Error('The copy failed.');
}
