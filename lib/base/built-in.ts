import type * as ChildProcess from 'node:child_process';
import type * as Crypto from 'node:crypto';
import { createRequire } from 'node:module';

interface BuiltIns {
  'node:child_process': typeof ChildProcess;
  'node:crypto': typeof Crypto;
}

const load = createRequire(import.meta.url);

/** For code that is loaded at start-up and cannot wait for an `import()`: each of these takes milliseconds to load. */
export function builtIn<Name extends keyof BuiltIns>(name: Name): BuiltIns[Name] {
  return load(name) as BuiltIns[Name];
}
