// Finds the errors that an edit brought, by asking a server about the text before it and the text after it.
import { readFile, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { decodeText } from '../../../../base/decode.js';
import { timeLimit } from '../../../../base/waiting.js';
import type { EditedFile } from '../../../agent/toolbox/tool.js';
import { WITHOUT_INSTALLED } from '../../../tools/search/own-first.js';
import { runRipgrep } from '../../../workspace/ripgrep.js';
import type { Problem } from '../problem.js';
import { ServerConnection } from './connection.js';
import type { ServerSpec } from './installed.js';

/** `source` is the text of its line. */
export type Finding = Problem & { path: string; source: string };

/** The files edited last are the likeliest to be broken by the next edit, so they are checked along with it. */
const MOST_RECENT = 5;
const MOST_WATCHED = 5000;
const LISTING_MS = 1000;

export class Checker {
  private readonly server: ServerConnection;
  private recent: string[] = [];
  private stamps: Map<string, number> | undefined;

  constructor(
    private readonly spec: ServerSpec,
    private readonly root: string,
    lifetime: AbortSignal,
  ) {
    this.server = new ServerConnection(spec, root, lifetime);
  }

  /** One call at a time. */
  async newErrors(edited: EditedFile[]): Promise<Finding[]> {
    const { server } = this;
    await server.ready;
    await this.tellOfChanges();
    const present = edited.filter(({ after }) => after !== undefined);
    const others = this.recent.filter((path) => !edited.some((file) => file.path === path));
    const files = [...present, ...(await Promise.all(others.map(unchanged))).flat()];
    this.recent = files.map(({ path }) => path).slice(0, MOST_RECENT);

    const errorsIn = async (side: 'before' | 'after') => {
      for (const file of files) await server.show(file.path, file[side] ?? '');
      const errors = [];
      for (const { path } of files) errors.push(await server.errorsOf(path));
      return errors;
    };
    const [before, after] = [await errorsIn('before'), await errorsIn('after')];
    await server.closeAll();
    return files.flatMap((file, index) => {
      const old = file.before === undefined ? [] : before[index];
      const lines = file.after?.split('\n') ?? [];
      const place = (problem: Problem) => ({
        ...problem,
        path: file.path,
        source: lines[problem.line - 1]?.trim() ?? '',
      });
      return old ? added(file, old, after[index] ?? []).map(place) : [];
    });
  }

  /** Commands change files too, and a server that has not heard of that reports errors that are none. */
  private async tellOfChanges(): Promise<void> {
    const { root: folder, spec } = this;
    const paths: string[] = [];
    const request = { flags: ['--files', ...WITHOUT_INSTALLED], folder, name: '', isPathsOnly: true, env: spec.env };
    await runRipgrep({ ...request, signal: timeLimit(LISTING_MS) }, (file) => {
      if (spec.languages[extname(file)] && paths.length < MOST_WATCHED) paths.push(join(folder, file));
    });
    const stampOf = async (path: string) => [path, (await stat(path).catch(() => undefined))?.ctimeMs ?? 0] as const;
    const now = new Map(await Promise.all(paths.map(stampOf)));
    const known = this.stamps ?? now;
    this.stamps = now;
    const changed = [...now.keys(), ...known.keys()].filter((path) => now.get(path) !== known.get(path));
    const how = (path: string) => (known.has(path) ? (now.has(path) ? 'changed' : 'deleted') : 'created');
    await this.server.tellOf(new Map(changed.map((path) => [path, how(path)])));
  }
}

async function unchanged(path: string): Promise<EditedFile[]> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return [];
  const { text } = decodeText(await readFile(path));
  return [{ path, before: text, after: text }];
}

/** Lines move, so an old error is known by its message and its line's text, or failing that by its message. */
function added({ before = '', after = '' }: EditedFile, old: Problem[], present: Problem[]): Problem[] {
  const [oldLines, lines] = [before.split('\n'), after.split('\n')];
  const left = [...old];
  const takes = (problem: Problem, isExact: boolean) => {
    const at = left.findIndex(
      ({ message, line }) =>
        message === problem.message && (!isExact || oldLines[line - 1]?.trim() === lines[problem.line - 1]?.trim()),
    );
    return at >= 0 && left.splice(at, 1).length > 0;
  };
  return present.filter((problem) => !takes(problem, true)).filter((problem) => !takes(problem, false));
}
