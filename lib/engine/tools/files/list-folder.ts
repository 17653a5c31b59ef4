import { join } from 'node:path';
import { reveal } from '../../../base/sanitize.js';
import type { ToolContext, ToolResult } from '../../agent/toolbox/tool.js';

const MOST_ENTRIES = 500;

const MARKS = { folder: '/', link: '@', file: '' };

export async function listFolder(
  path: string,
  first: number,
  limit: number,
  context: ToolContext,
): Promise<ToolResult> {
  const isGuarded = await context.readGuard();
  const all = (await context.workspace.files.list(path))
    .filter(({ name }) => !isGuarded?.(join(path, name)))
    .sort(
      (one, other) =>
        Number(other.kind === 'folder') - Number(one.kind === 'folder') || (one.name < other.name ? -1 : 1),
    );
  if (all.length === 0) return { text: '(empty folder)' };
  const shown = all.slice(first - 1, first - 1 + Math.min(limit, MOST_ENTRIES));
  if (shown.length === 0)
    return { text: `offset ${first} is past the end: the last entry is ${all.length}.`, isError: true };
  const last = first + shown.length - 1;
  const range = `Entries ${first}-${last} of ${all.length}`;
  const footer = last < all.length ? [`[${range}. Continue with offset=${last + 1}.]`] : [];
  const names = shown.map((entry) => reveal(entry.name).replaceAll('\n', '\\n') + MARKS[entry.kind]);
  return {
    text: ['[A folder]', ...names, ...footer].join('\n'),
    display: range,
    brief: { tally: { unit: 'file', count: shown.length, has_more: last < all.length } },
  };
}
