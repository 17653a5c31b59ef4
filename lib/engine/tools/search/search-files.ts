import { basename, dirname, join } from 'node:path';
import { USUAL_RESULT_BYTES } from '../../../config/settings/topics/tools.js';
import * as z from 'zod';
import { withWholeEnd } from '../../../base/clip.js';
import { withTimeLimit } from '../../../base/waiting.js';
import type { Tool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { describeMissing } from '../files/missing.js';
import { lenientObject } from '../input.js';
import { assertStillLeadsTo, resolvePath } from '../files/paths.js';
import { shortPath } from '../../../base/paths.js';
import { globFilter } from './glob.js';
import { findIgnored } from './ignored.js';
import { aroundMatch } from './long-line.js';
import { searchOwnFirst } from './own-first.js';
import { ResultPage } from './page.js';

const DEFAULT_LIMIT = 50;
const MOST_CONTEXT = 200;
const TIMEOUT_S = 30;

const input = lenientObject({
  pattern: z.string(),
  target: z.enum(['content', 'files']).optional(),
  path: z.string().optional().describe('Folder or file; default the working folder'),
  file_glob: z.string().optional().describe('Only these files, e.g. *.{ts,js}'),
  limit: z.number().optional().describe('Default 50'),
  offset: z.number().optional().describe('Results to skip'),
  output_mode: z.enum(['content', 'files_only', 'count']).optional(),
  context: z.number().optional().describe('Lines around each match'),
});
type Input = z.output<typeof input>;

export const searchFiles: Tool<Input> = {
  name: 'search_files',
  description:
    'Search inside files for a ripgrep regex (case-sensitive unless it starts with (?i)). With target "files", ' +
    'list files whose name matches a glob such as *.py, src/**/*.ts or *. Includes hidden files; skips .git, ' +
    'what .gitignore lists, and links.',
  input,
  readOnly: true,
  summarize: ({ pattern, path }) => (path && path !== '.' ? `${pattern} in ${path}` : pattern),

  async prepare(given, context) {
    if (`${given.pattern}${given.file_glob}`.includes('\0'))
      throw new Error('A pattern cannot contain a NUL character.');
    const path = given.path || '.';
    const real = await resolvePath(path, context);
    const isFolder = await context.workspace.files.isFolder(real);
    return {
      action: { kind: 'read', path: real, ...(isFolder && { skipsGuarded: true }) },
      async run() {
        await assertStillLeadsTo(path, real, context);
        return search(given, real, context);
      },
    };
  },
};

async function search(given: Input, path: string, context: ToolContext): Promise<ToolResult> {
  const { settings, workspace, env } = context;
  const kind = await workspace.files.kindAt(path);
  if (!kind) throw new Error(await describeMissing(path, context));
  if (kind !== 'folder' && kind !== 'file') throw new Error(`${path} is neither a folder nor a regular file.`);
  const [folder, name] = kind === 'file' ? [dirname(path), basename(path)] : [path, ''];

  const mode = given.target === 'files' ? 'files' : (given.output_mode ?? 'content');
  const offset = whole(given.offset);
  const around = Math.min(whole(given.context), MOST_CONTEXT);
  const page = new ResultPage(
    offset,
    whole(given.limit) || DEFAULT_LIMIT,
    settings['tool_output.max_bytes'] ?? USUAL_RESULT_BYTES,
    around,
    mode === 'content' ? 'match' : 'file',
  );

  const globs = mode === 'files' ? [nameGlob(given.pattern), given.file_glob] : [given.file_glob];
  const filters = await Promise.all(globs.flatMap((glob, index) => (glob ? globFilter(glob, index === 0) : [])));
  const flagsFor = (wanted: string) => [
    ...modeFlags(wanted, given.pattern, around, settings['tool_output.max_line_length']),
    ...filters.flatMap((filter) => filter.flags),
  ];

  // Policy has judged the folder, not each file in it.
  const isGuarded = name ? undefined : await context.readGuard();
  const withheld = new Set<string>();
  const isPathsOnly = mode === 'files' || mode === 'files_only';
  const full = new AbortController();
  const accepts = (file: string) => filters.every((filter) => filter.accepts(file)) && !isGuarded?.(join(folder, file));
  const take = (file: string, rest: string, local: string) => {
    if (!accepts(file)) return;
    const shown = shortPath(join(folder, file), context.cwd);
    if (mode === 'content' && !name && isCredentialName(basename(file))) {
      if (!withheld.has(file))
        page.addEntry(`${shown}: matches, but may hold credentials; name it in path to see them`);
      withheld.add(file);
    } else if (mode === 'content') addLine(page, local, shown, rest);
    else page.addEntry(mode === 'count' ? `${shown}: ${rest}` : shown);
    if (page.hasMore) full.abort();
  };
  const { exitCode, stderr } = await withTimeLimit(TIMEOUT_S * 1000, context.signal, (limit) => {
    const signal = AbortSignal.any([limit, full.signal]);
    return searchOwnFirst(workspace, { flags: flagsFor(mode), folder, name, isPathsOnly, accepts, env, signal }, take);
  });

  if (page.hasMore)
    return present(page, `More results follow. Continue with offset=${offset + page.count}, or narrow the search.`);
  if (exitCode === undefined) {
    const reason = context.signal.aborted ? 'Cancelled' : `Stopped after ${TIMEOUT_S} s; narrow path or file_glob`;
    return { ...present(page, `${reason}. The results are incomplete.`), isError: true };
  }
  const problem = exitCode > 1 && !stderr.includes('No files were searched') ? stderr.trim() : '';
  if (problem && !problem.includes('(os error') && page.count === 0) throw new Error(`The search failed: ${problem}`);
  if (problem) return present(page, `Some files were not searched: ${problem.split('\n')[0]}`);
  if (page.count + page.skipped > 0) return present(page, '');
  const flags = flagsFor(mode === 'files' ? mode : 'files_only');
  const ignored = name
    ? []
    : await findIgnored(workspace, { flags, folder, name, env, signal: context.signal }, accepts);
  const names = ignored.map((file) => shortPath(join(folder, file), context.cwd)).join(', ');
  if (names) return present(page, `Only ignored files match, such as ${names}. To search one, name it in path.`);
  return present(page, explainNoMatch(given) || (isGuarded ? 'Files that a rule guards are not searched.' : ''));
}

function explainNoMatch({ pattern, target, file_glob = '' }: Input): string {
  if (/^(\/|~\/|\.\.\/)/.test(target === 'files' ? pattern : file_glob)) return 'A glob is relative to path.';
  if (target === 'files') return '';
  if (/\n|\\n/.test(pattern)) return 'A pattern matches within one line only.';
  return /[\xa1-\xff]/.test(pattern) ? 'In a file that is not UTF-8, an accented letter matches only as (?-u:.).' : '';
}

function modeFlags(mode: string, pattern: string, around: number, longestLine: number): string[] {
  if (mode === 'files') return ['--files'];
  const search = [`--regexp=${pattern}`, '--engine=auto', '--crlf', '--with-filename'];
  if (mode === 'files_only') return [...search, '--files-with-matches'];
  if (mode === 'count') return [...search, '--count'];
  const clipping = [`--max-columns=${longestLine}`, '--max-columns-preview', '--column', '--byte-offset'];
  return [...search, ...clipping, '--line-number', '--no-heading', '--no-context-separator', `--context=${around}`];
}

/** A bare word means any name that contains it. */
function nameGlob(pattern: string): string {
  return /[*?[{/]/.test(pattern) ? pattern : `*${pattern}*`;
}

const FOUND_LINE =
  /^(\d+)(?::(\d+):|-)(\d+)[:-](.*?)( \[\.\.\. (?:\d+ more match(?:es)?|omitted end of long line)\])?$/s;

function addLine(page: ResultPage, path: string, shown: string, line: string): void {
  const [, number, column, offset, start = '', cut] = FOUND_LINE.exec(line) ?? [];
  const text = cut ? `${withWholeEnd(start)} [... omitted end of long line]` : start;
  if (column) {
    const around = cut && aroundMatch(path, { start, offset: Number(offset), column: Number(column) - 1 });
    page.addMatch(shown, Number(number), around || text);
  } else if (number) page.addContext(shown, Number(number), text);
  else if (line.startsWith('binary')) page.addEntry(`${shown}: binary file matches`);
}

function present({ lines, count, skipped, hasMore, unit }: ResultPage, note: string): ToolResult {
  const nothing = skipped > 0 ? `No more results: there are ${skipped} in all.` : 'No matches.';
  const text = [count > 0 ? lines.join('\n') : nothing, note && `[${note}]`].filter(Boolean).join('\n');
  return {
    text,
    display: count > 0 ? `${count}${hasMore ? '+' : ''} found` : text,
    brief: { tally: { unit, count, has_more: hasMore } },
  };
}

function whole(value = 0): number {
  return Math.max(0, Math.floor(value));
}
