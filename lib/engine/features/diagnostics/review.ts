import { head, withWholeEnd } from '../../../base/clip.js';
import { shortPath } from '../../../base/paths.js';
import { oneLine } from '../../../base/sanitize.js';
import type { EditedFile, ToolContext } from '../../agent/toolbox/tool.js';
import { ownEnvironment } from './own-programs.js';
import type { Problem } from './problem.js';
import { ServerPool, type ServerParts } from './servers/pool.js';
import { newSyntaxError } from './syntax/check.js';
import { withTimeLimit } from '../../../base/waiting.js';

const LONGEST_CHECKED = 1_000_000;
const MOST_SHOWN = 10;
const LONGEST_MESSAGE = 400;
const SYNTAX_MS = 5000;

export class Review {
  /** Files that an edit broke, with their last sound text. Silence about one would be taken for a repair. */
  private readonly broken = new Map<string, string | undefined>();
  private readonly servers: ServerPool;

  constructor(
    private readonly parts: ServerParts,
    lifetime: AbortSignal,
  ) {
    this.servers = new ServerPool(parts, lifetime);
  }

  /** Lines for the model. */
  async of(edited: EditedFile[], { cwd, workspace, signal }: ToolContext): Promise<string[]> {
    const files = edited.filter(
      ({ before = '', after = '' }) => Math.max(before.length, after.length) <= LONGEST_CHECKED,
    );
    const describe = (path: string, { line, column, message }: Problem) =>
      `${shortPath(path, cwd)}:${line}${column ? `:${column}` : ''}: ${shorten(oneLine(message))}`;
    const lines: string[] = [];
    const parsing: EditedFile[] = [];
    const { root } = this.parts.project;
    const env = ownEnvironment(this.parts.config.shellEnv, root);
    await withTimeLimit(SYNTAX_MS, signal, async (limit) => {
      for (const file of files) {
        const before = this.broken.has(file.path) ? this.broken.get(file.path) : file.before;
        const wasBroken = this.broken.delete(file.path);
        const judged = { ...file, before };
        const problem = await newSyntaxError(judged, { root, env, signal: limit }).catch(() => undefined);
        if (!problem) {
          parsing.push(judged);
          continue;
        }
        this.broken.set(file.path, before);
        lines.push(`${wasBroken ? 'Still a' : 'This edit left a'} syntax error: ${describe(file.path, problem)}`);
      }
    });
    // A language server here would read this machine's files of the same names.
    if (workspace.far) return lines;
    for (const { id, found, isLate } of await this.servers.check(parsing, signal)) {
      if (!found) lines.push(`${id} has not answered yet; what it finds comes with the next edit.`);
      else if (found.length > 0) {
        lines.push(`New errors${isLate ? ' from an earlier edit' : ''}, says ${id}:`);
        lines.push(...found.slice(0, MOST_SHOWN).map((problem) => describe(problem.path, problem)));
        if (found.length > MOST_SHOWN) lines.push(`… and ${found.length - MOST_SHOWN} more`);
      }
    }
    return lines;
  }
}

function shorten(message: string): string {
  return message.length > LONGEST_MESSAGE ? `${withWholeEnd(head(message, LONGEST_MESSAGE))}…` : message;
}
