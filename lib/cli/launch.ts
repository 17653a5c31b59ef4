// Runs a bundle from the code that V8 compiled for it on an earlier run. Without that it is only slower to start.
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { findHome } from '../config/home.js';
import { type CacheKey, readCode, writeCode } from './code-cache.js';

type Bundle = (require: (id: string) => unknown, url: string, keepCompiledCode: () => void) => unknown;

/** How a bundle asks for a module of a library that has a bundle of its own: `library:NAME:MODULE`. */
const IN_LIBRARY = /^library:([\w-]+):(.+)$/;

const libraries = new Map<string, Record<string, unknown>>();
const keepers: (() => void)[] = [];

/** The file must be ASCII, and hold one function. */
export function launch(folder: string, name: string): unknown {
  const filename = join(folder, `${name}.bundle.js`);
  const requireOfNode = createRequire(filename);
  const require = (id: string): unknown => {
    const [, library, module] = IN_LIBRARY.exec(id) ?? [];
    if (!library || !module) return requireOfNode(id);
    if (!libraries.has(library)) libraries.set(library, launch(folder, library) as Record<string, unknown>);
    return libraries.get(library)?.[module];
  };
  const bundle = compile(filename, folder, name).runInThisContext() as Bundle;
  return bundle(require, pathToFileURL(filename).href, () => keepers.splice(0).forEach((keep) => setImmediate(keep)));
}

function compile(filename: string, folder: string, name: string): Script {
  const { size, ctimeMs } = statSync(filename);
  const key: CacheKey = {
    folders: { [Symbol.iterator]: () => cacheFolders(folder) },
    name: `${name}.v8-cache`,
    // V8 itself compares only the length of the source.
    stamp: [1, process.version, process.arch, filename, size, ctimeMs].join(' '),
  };
  const cached = readCode(key);
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: cached?.code });

  // Only functions that have run are compiled. What a short run leaves is replaced after the first whole turn.
  if (!cached) process.on('exit', () => readCode(key) || writeCode(key, script.createCachedData(), false));
  if (!cached?.isComplete || script.cachedDataRejected)
    keepers.push(() => writeCode(key, script.createCachedData(), true));
  return script;
}

/** The home serves where the program is installed read-only, and is looked for only then. */
function* cacheFolders(own: string): Generator<string> {
  yield own;
  try {
    yield findHome().own;
  } catch {
    // The program itself reports a home that cannot be found.
  }
}
