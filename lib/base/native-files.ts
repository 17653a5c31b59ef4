// What the kernel can do with an open file and Node cannot: lock it, and read and set its extended attributes.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { codeOf } from './errors.js';

interface Addon {
  tryLock(descriptor: number, offset: 0, length: 0, isExclusive: boolean): void;
  listAttrsSync(descriptor: number): string[];
  getAttrSync(descriptor: number, name: string): ArrayBuffer | null;
  setAttrSync(descriptor: number, name: string, value: ArrayBuffer, offset: 0, length: number): void;
  removeAttrSync(descriptor: number, name: string): void;
}

/** They vouch for the old content, and the kernel itself drops or renews them at a write. */
const OF_THE_CONTENT = /^security\.(capability|ima|evm)$/;

let loaded: Addon | undefined;

/**
 * Throws on a system that it has no build for. The package's entry takes ten times as long to find this file as the
 * file takes to load. Its version is pinned for that reason, and because 1.6.0 crashes Node 20.
 */
export function addon(): Addon {
  if (loaded) return loaded;
  const load = createRequire(import.meta.url);
  const builds = join(dirname(load.resolve('fs-native-extensions')), 'prebuilds');
  return (loaded = load(join(builds, `${process.platform}-${process.arch}`, 'fs-native-extensions.node')) as Addon);
}

/**
 * The lock lasts until the descriptor is closed or its process ends, in whatever way and whatever PID namespace.
 * `unsupported`: this system or disk has no locks.
 */
export function tryLock(descriptor: number, kind: 'exclusive' | 'shared'): 'taken' | 'busy' | 'unsupported' {
  try {
    addon().tryLock(descriptor, 0, 0, kind === 'exclusive');
    return 'taken';
  } catch (error) {
    return codeOf(error) === 'EAGAIN' ? 'busy' : 'unsupported';
  }
}

/** Gives `to` exactly the attributes of `from`, or throws. On Linux a file's access list is one of them. */
export function copyAttributes(from: number, to: number): void {
  const wanted = attributesOf(from);
  const present = attributesOf(to);
  for (const name of present.keys()) if (!wanted.has(name)) addon().removeAttrSync(to, name);
  for (const [name, value] of wanted) {
    const old = present.get(name);
    if (!old || !Buffer.from(old).equals(Buffer.from(value))) addon().setAttrSync(to, name, value, 0, value.byteLength);
  }
}

function attributesOf(descriptor: number): Map<string, ArrayBuffer> {
  try {
    const names = addon().listAttrsSync(descriptor);
    const kept = names.filter((name) => !OF_THE_CONTENT.test(name));
    return new Map(kept.map((name) => [name, addon().getAttrSync(descriptor, name) ?? new ArrayBuffer(0)]));
  } catch (error) {
    if (codeOf(error) === 'ENOTSUP') return new Map();
    throw error;
  }
}
