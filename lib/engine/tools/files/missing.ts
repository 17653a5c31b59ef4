// Guesses what a wrong path meant, which spares the model a search.
import { basename, dirname, join, parse } from 'node:path';
import { shortPath } from '../../../base/paths.js';
import { withTimeLimit } from '../../../base/waiting.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { WITHOUT_INSTALLED } from '../search/own-first.js';

const MOST_SUGGESTIONS = 5;
const SEARCH_MS = 1000;

const stemOf = (path: string) => parse(path).name.normalize('NFKC').toLowerCase().replace(/[-_]/g, '');

export async function describeMissing(path: string, context: ToolContext): Promise<string> {
  const { workspace, env, cwd, signal } = context;
  const { folder, files } = workspace;
  const [name, stem, folders] = [basename(path), stemOf(path), new Set(dirname(path).split('/'))];
  const isGuarded = await context.readGuard();
  const scores = new Map<string, number>();

  function consider(candidate: string): void {
    const other = stemOf(candidate);
    const isBeside = dirname(candidate) === dirname(path);
    const isPart = isBeside && (other.includes(stem) || (other.length > 2 && stem.includes(other)));
    const likeness = basename(candidate) === name ? 6 : other === stem ? 4 : isSlip(other, stem) ? 2 : Number(isPart);
    if (likeness === 0 || candidate === path || isGuarded?.(candidate)) return;
    const own = dirname(candidate).split('/');
    const shared = own.filter((each) => folders.has(each)).length;
    scores.set(candidate, likeness + (isBeside ? 3 : 0) + shared - own.length / 100);
  }

  for (const sibling of await files.list(dirname(path)).catch(() => [])) consider(join(dirname(path), sibling.name));
  const seen = new Set(['.']);
  const request = { flags: ['--files', ...WITHOUT_INSTALLED], folder, name: '', isPathsOnly: true, env };
  await withTimeLimit(SEARCH_MS, signal, (limit) =>
    workspace.search({ ...request, signal: limit }, (file) => {
      consider(join(folder, file));
      for (let above = dirname(file); !seen.has(above); above = dirname(above)) {
        seen.add(above);
        consider(join(folder, above));
      }
    }),
  ).catch(() => {});

  const best = [...scores].sort(([, one], [, other]) => other - one).slice(0, MOST_SUGGESTIONS);
  return best.length > 0
    ? `${path} does not exist. Did you mean: ${best.map(([each]) => shortPath(each, cwd)).join(', ')}`
    : `${path} does not exist. Find it with search_files (target "files").`;
}

/** One letter is added, missing or wrong, or two are swapped. */
function isSlip(one: string, other: string): boolean {
  if (Math.min(one.length, other.length) < 4 || Math.abs(one.length - other.length) > 1) return false;
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  const agree = (skipOne: number, skipOther: number) => one.slice(at + skipOne) === other.slice(at + skipOther);
  return (
    agree(1, 0) || agree(0, 1) || agree(1, 1) || (agree(2, 2) && one[at] === other[at + 1] && one[at + 1] === other[at])
  );
}
