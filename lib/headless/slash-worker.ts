import { type EngineSource, SessionLink, type SessionTarget } from '../client/session-link.js';
import { parseInvocation } from '../protocol/commands.js';
import { RequestError } from '../protocol/errors.js';
import { EXIT } from '../protocol/conventions.js';
import { messageOf } from '../base/errors.js';
import { isRecord, toInertJson } from '../base/json.js';
import { oneLine, sanitize } from '../base/sanitize.js';
import { wrapText } from '../base/wrap.js';
import { type Line, linesOf } from './input-lines.js';
import type { Watchdog } from './watchdog.js';
import { runInWorker } from './worker-commands.js';

const COLUMNS = 120;

export interface WorkerOptions {
  engines: EngineSource;
  target: SessionTarget;
  watchdog: Watchdog;
}

/** Answers each line of stdin with one line on stdout, in order, until the input ends. Resolves with the exit code. */
export async function runSlashWorker({ engines, target, watchdog }: WorkerOptions): Promise<number> {
  let failure: string | undefined;
  const link = new SessionLink(engines, target, (update) => {
    if (update.type === 'failed') failure = update.message;
  });
  const ready = link.request('session.ready', {}).catch(() => {});

  async function answer(line: Line): Promise<object> {
    const request = typeof line === 'string' ? parseRequest(line) : line.problem;
    if (typeof request === 'string') return { id: null, ok: false, error: request };
    const { id = null, command = '' } = request;
    if (typeof command !== 'string') return { id, ok: false, error: '"command" must be text.' };
    if (!parseInvocation(command).name) return { id, ok: true, output: '' };
    try {
      await ready;
      const directive = await runInWorker(link, command);
      const output = wrapText(sanitize(directive.type === 'exec' ? directive.output : directive.display), COLUMNS);
      return { id, ok: true, output, directive: directive.type === 'exec' ? undefined : directive };
    } catch (error) {
      return {
        id,
        ok: false,
        error: oneLine(failure ?? messageOf(error)),
        reason: error instanceof RequestError ? error.reason : undefined,
      };
    }
  }

  for await (const line of linesOf(process.stdin)) {
    const isWritten = await watchdog.during(async () => write(await answer(line)));
    if (!isWritten) break;
  }
  await ready;
  await link.close();
  if (failure) process.stderr.write(`hermes-tui: ${oneLine(failure)}\n`);
  return failure ? EXIT.failed : EXIT.success;
}

/** A string is the reason why the line is no request. */
function parseRequest(line: string): { id?: unknown; command?: unknown } | string {
  const expected = 'send {"id": 1, "command": "/status"}.';
  try {
    const value: unknown = JSON.parse(line.trim());
    return isRecord(value) ? value : `The line is not an object; ${expected}`;
  } catch {
    return `The line is not JSON; ${expected}`;
  }
}

function write(answer: object): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(`${toInertJson(answer)}\n`, (error) => resolve(!error)));
}
