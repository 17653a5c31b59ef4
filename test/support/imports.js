// The imports between the files of lib/, of types and lazy ones too.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const LIB = fileURLToPath(new URL('../../lib', import.meta.url));

export const sources = readdirSync(LIB, { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(LIB, path), 'utf8') }));

/** Pairs of paths within lib/. */
export function importsOf({ path, text }) {
  return (
    [...text.matchAll(/(?:from |import[ (]\s*)'(\.[^']+)\.js'/g)]
      .map(([, target]) => [path, join(dirname(path), `${target}.ts`)])
      // The demo's project is text that has imports of its own.
      .filter(([, target]) => existsSync(join(LIB, target)))
  );
}

/** One way round each circle that a search from every node meets. */
export function circlesIn(edges) {
  const targets = new Map(edges.map(([from]) => [from, new Set()]));
  for (const [from, to] of edges) targets.get(from).add(to);
  const done = new Set();
  const circles = [];
  function visit(node, trail) {
    if (trail.includes(node)) circles.push([...trail.slice(trail.indexOf(node)), node]);
    if (trail.includes(node) || done.has(node)) return;
    for (const next of targets.get(node) ?? []) visit(next, [...trail, node]);
    done.add(node);
  }
  for (const node of targets.keys()) visit(node, []);
  return circles;
}
