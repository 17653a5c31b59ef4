// Runs a bundle from the code that V8 compiled for it on an earlier run. Without that it is only slower to start.
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { findHome } from '../config/home.js';
import { type CacheKey, readCode, writeCode } from './code-cache.js';

type Bundle = (require: NodeJS.Require, url: string, keepCompiledCode: () => void) => void;

/** The file must be ASCII, and hold one function. */
export function launch(folder: string, name: string): void {
  const filename = join(folder, `${name}.bundle.js`);
  const { size, ctimeMs } = statSync(filename);
  const key: CacheKey = {
    folders: [folder, ...homeFolder()],
    name: `${name}.v8-cache`,
    // V8 itself compares only the length of the source.
    stamp: [1, process.version, process.arch, filename, size, ctimeMs].join(' '),
  };
  const cached = readCode(key);
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: cached?.code });
  const isUsable = cached !== undefined && !script.cachedDataRejected;
  let isComplete = isUsable && cached.isComplete;

  // Only functions that have run are compiled. What a short run leaves is replaced after the first whole turn.
  if (!cached)
    process.on('exit', () => isComplete || readCode(key) || writeCode(key, script.createCachedData(), false));
  (script.runInThisContext() as Bundle)(createRequire(filename), pathToFileURL(filename).href, () => {
    if (!isComplete) setImmediate(() => writeCode(key, script.createCachedData(), true));
    isComplete = true;
  });
}

/** It serves where the program is installed read-only. The program itself reports a home that cannot be found. */
function homeFolder(): string[] {
  try {
    return [findHome().own];
  } catch {
    return [];
  }
}
