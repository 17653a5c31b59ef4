import type { Readable } from 'node:stream';
import { TextDecoder } from 'node:util';
import { type EngineSource, SessionLink, type SessionTarget } from '../client/session-link.js';
import { parseInvocation } from '../protocol/commands.js';
import { RequestError } from '../protocol/errors.js';
import { EXIT } from '../protocol/exit-codes.js';
import { LineSplitter, MAX_REQUEST_BYTES } from '../protocol/framing.js';
import { messageOf } from '../text/errors.js';
import { toInertJson } from '../text/inert-json.js';
import { oneLine, sanitize } from '../text/sanitize.js';
import { wrapText } from '../text/wrap.js';
import type { Watchdog } from './watchdog.js';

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

  async function answer(line: string | undefined): Promise<object> {
    const request = line === undefined ? 'The line is over the 8 MiB limit.' : parseRequest(line);
    if (typeof request === 'string') return { id: null, ok: false, error: request };
    const { id = null, command = '' } = request;
    if (typeof command !== 'string') return { id, ok: false, error: '"command" must be text.' };
    if (!parseInvocation(command).name) return { id, ok: true, output: '' };
    try {
      await ready;
      const directive = await link.request('slash.exec', { command });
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
    return typeof value === 'object' && value !== null && !Array.isArray(value)
      ? value
      : `The line is not an object; ${expected}`;
  } catch {
    return `The line is not JSON; ${expected}`;
  }
}

/** Reads no faster than lines are taken. Undefined stands for one that was too long. */
async function* linesOf(input: Readable): AsyncGenerator<string | undefined> {
  const lines: (string | undefined)[] = [];
  const splitter = new LineSplitter(
    MAX_REQUEST_BYTES,
    (line) => lines.push(line),
    () => lines.push(undefined),
  );
  let utf16: TextDecoder | null | undefined;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    // PowerShell writes UTF-16.
    if (utf16 === undefined)
      utf16 =
        chunk[0] === 0xff || chunk[0] === 0xfe ? new TextDecoder(chunk[0] === 0xff ? 'utf-16le' : 'utf-16be') : null;
    splitter.push(utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk);
    yield* lines.splice(0);
  }
  splitter.push(Buffer.from('\n'));
  yield* lines;
}

function write(answer: object): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(`${toInertJson(answer)}\n`, (error) => resolve(!error)));
}
