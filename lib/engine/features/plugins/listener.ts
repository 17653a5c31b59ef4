import * as z from 'zod';
import { clipMiddle } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { redact } from '../../../base/secrets/redact.js';
import { withTimeLimit } from '../../../base/waiting.js';
import type { HookAnswer } from '../../agent/hooks.js';
import type { Launch } from '../../process/launch.js';
import { type PipedResult, runPiped } from '../../process/piped.js';
import type { HookEvent } from './api.js';

export const MAX_CONTEXT = 10_000;
export const MAX_REASON = 2000;
export const BLOCKING_EXIT = 2;
const MAX_STDOUT = 1024 * 1024;

const text = z.string().optional().catch(undefined);
const Reply = z.object({ decision: text, action: text, reason: text, message: text, context: text }).catch({});
const MAX_PENDING = 32;

/** One shell hook, or one callback of a plugin. It reports its own failures, and rejects only on abort. */
export interface Listener {
  /** The same for the whole session. */
  key: string;
  hear(event: HookEvent, signal: AbortSignal): Promise<HookAnswer>;
}

/** Whatever else a reply says, such as "approve", means nothing. */
export function readReply(reply: unknown, source: string): HookAnswer {
  const { decision, action, reason, message, context } = Reply.parse(reply);
  return {
    ...((decision === 'block' || action === 'block') && blocking(source, reason ?? message)),
    context: context?.trim() ? clipMiddle(context, MAX_CONTEXT) : undefined,
  };
}

export function blocking(source: string, reason: string | undefined): HookAnswer {
  return { block: clipMiddle(redact(`${source}: ${reason?.trim() || 'no reason given'}`), MAX_REASON) };
}

export function doubting(source: string, why: string): HookAnswer {
  return {
    doubt: clipMiddle(oneLine(redact(`${source} guards this call, and could not answer: ${why}.`)), MAX_REASON),
  };
}

export interface HookOutput extends PipedResult {
  stdout: string;
}

/** Rejects on abort, and when its time runs out. */
export function runHookProgram(
  launch: Launch,
  event: object,
  seconds: number,
  signal: AbortSignal,
  jobsLastUntil: AbortSignal,
): Promise<HookOutput> {
  let stdout = '';
  const keep = (more: string) => stdout.length <= MAX_STDOUT && (stdout += more);
  return withTimeLimit(seconds * 1000, signal, async (limit) => {
    const result = await runPiped(launch, keep, limit, { input: `${JSON.stringify(event)}\n`, jobsLastUntil });
    limit.throwIfAborted();
    return { ...result, stdout };
  });
}

export function endingOf({ exitCode, stderr }: HookOutput): string {
  const ending = exitCode === undefined ? 'it was killed' : `it exited with code ${exitCode}`;
  return stderr.trim() ? `${ending} (${stderr.trim()})` : ending;
}

/** Deliveries to one observer, one at a time and in order. */
export class DeliveryQueue {
  private pending = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly onDrop: () => void) {}

  get isBusy(): boolean {
    return this.pending > 0;
  }

  /** Resolves once it has been delivered, or dropped because too many are pending. */
  async push(deliver: () => Promise<unknown>): Promise<void> {
    if (this.pending >= MAX_PENDING) return this.onDrop();
    this.pending++;
    this.last = this.last
      .then(deliver)
      .catch(() => {})
      .finally(() => this.pending--);
    await this.last;
  }
}
