// What instructions may not bring in unasked, or at all.
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isWithin, withTilde } from '../../../base/paths.js';
import { reveal } from '../../../base/sanitize.js';
import { HOME_CREDENTIALS, mayHoldSecrets, SYSTEM_CREDENTIALS } from '../../../base/secrets/files.js';
import { realPaths } from '../../workspace/sandbox/places.js';

export const offerToImport = (real: string) =>
  `Send the model a file from outside the project: ${reveal(withTilde(real, homedir()))}`;

/** Links among the stores are followed once, so make a new test for each reading. */
export function credentialTest(root: string, hermesHome: string): (path: string) => boolean {
  let places: string[] | undefined;
  const findPlaces = () => {
    const inHome = [...HOME_CREDENTIALS, '.claude.json'].map((name) => join(homedir(), name));
    const stores = [...inHome, ...SYSTEM_CREDENTIALS, hermesHome, '/proc'];
    return [...new Set([...stores, ...realPaths(stores)])];
  };
  return (path) => {
    // A project that the user keeps inside such a folder is still theirs to read.
    const holds = (store: string) =>
      isWithin(store.toLowerCase(), path.toLowerCase()) && !(isWithin(root, path) && isWithin(store, dirname(root)));
    return mayHoldSecrets(basename(path)) || /\/\.git\//i.test(path) || (places ??= findPlaces()).some(holds);
  };
}
