// Names that every model API accepts. They depend on nothing but the names given, so rules keep their meaning.
import { digest } from '../../../base/digest.js';

const MAX_NAME = 64;
const MAX_SERVER_PART = 32;
const DIGEST_LENGTH = 6;

/** The server's part has no `__` and does not end in `_`, so one server's prefix never starts another's. */
export function prefixesFor(servers: string[]): Map<string, string> {
  const clean = (name: string) => name.replace(/[^A-Za-z0-9]+/g, '_').replace(/^_|_$/g, '') || 'server';
  const parts = mendNames(servers, clean, MAX_SERVER_PART);
  return new Map([...parts].map(([server, part]) => [server, `mcp__${part}__`]));
}

export function qualifiedNames(prefix: string, names: string[], fold = (name: string) => name): Map<string, string> {
  const parts = mendNames(names, (name) => fold(name).replace(/\W/g, '_'), MAX_NAME - prefix.length);
  return new Map([...parts].map(([name, part]) => [name, fold(prefix) + part]));
}

export function propertyNames(names: string[]): Map<string, string> {
  return mendNames(names, (name) => (name === '__proto__' ? 'proto' : name.replace(/[^\w.-]/g, '_') || '_'), MAX_NAME);
}

/** A name that needs no mending is kept. One that is too long, or would be another's once cleaned, gets a digest. */
function mendNames(names: string[], clean: (name: string) => string, limit: number): Map<string, string> {
  const cleaned = new Map(names.map((name) => [name, clean(name)]));
  const uses = new Map<string, number>();
  for (const name of cleaned.values()) uses.set(name, (uses.get(name) ?? 0) + 1);

  const mended = new Map<string, string>();
  for (const [name, plain] of cleaned) {
    if (plain.length <= limit && (plain === name || uses.get(plain) === 1)) {
      mended.set(name, plain);
      continue;
    }
    const stem = plain.slice(0, limit - DIGEST_LENGTH - 1).replace(/_+$/, '');
    let unique = `${stem}_${digest(name, DIGEST_LENGTH)}`;
    while (uses.has(unique)) unique = `${stem}_${digest(unique, DIGEST_LENGTH)}`;
    uses.set(unique, 1);
    mended.set(name, unique);
  }
  return mended;
}
