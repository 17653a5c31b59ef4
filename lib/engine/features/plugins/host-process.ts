import { spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import * as z from 'zod';
import { Countdown } from '../../../base/countdown.js';
import { LineSplitter, MAX_REQUEST_BYTES } from '../../../protocol/framing.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { type WatchedChild, watchChild } from '../../process/children.js';
import { FromHost, type Job, type ToHost, PluginRequest } from './messages.js';

// A host that cannot acknowledge a cancellation in this time is stuck in synchronous code.
const STUCK_AFTER_MS = 1000;
const MAX_OPEN_REQUESTS = 32;

export interface HostOptions {
  script: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  grant(request: PluginRequest, signal: AbortSignal): Promise<unknown>;
  log(text: string): void;
  /** It ended by itself or was stuck, and no caller was there to be told. */
  onLoss(reason: string): void;
}

interface OpenJob {
  settled: AbortController;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The engine's end of one host process. */
export class HostProcess {
  private readonly ended = new AbortController();
  private readonly child: WatchedChild | undefined;
  private readonly channel: Duplex | undefined;
  private readonly jobs = new Map<number, OpenJob>();
  private readonly cancellations = new Map<number, { timer: Countdown; done: Promise<void>; finish(): void }>();
  private lastId = 0;
  private openRequests = 0;

  constructor(private readonly options: HostOptions) {
    const { script, cwd, env } = options;
    const stdio = ['ignore', 'ignore', 'ignore', 'pipe'] as const;
    const host = spawn(process.execPath, [script], { cwd, env, detached: true, stdio: [...stdio] });
    host.on('error', (error) => this.lose(`it could not start in ${cwd} (${codeOf(error)})`));
    if (host.pid === undefined) return;
    this.child = watchChild(host.pid);
    this.child.registered.catch((error: unknown) => this.lose(messageOf(error)));
    this.channel = host.stdio[3] as Duplex;
    const lines = new LineSplitter(
      MAX_REQUEST_BYTES,
      (line) => this.receive(line),
      () => this.lose('it returned more than 8 MiB'),
    );
    // A broken channel shows as the end of the process.
    this.channel.on('data', (chunk: Buffer) => lines.push(chunk)).on('error', () => {});
    host.on('close', (code, signal) => this.lose(signal ? `it was ended by ${signal}` : `it exited with code ${code}`));
  }

  get isAlive(): boolean {
    return !this.ended.signal.aborted;
  }

  /** Resolves once it is known whether cancelled work has left the process stuck. */
  async recovered(): Promise<void> {
    await Promise.all([...this.cancellations.values()].map(({ done }) => done));
  }

  /** On abort it rejects at once, with the signal's reason. */
  async run(job: Job, signal: AbortSignal): Promise<unknown> {
    await this.child?.registered;
    signal.throwIfAborted();
    this.ended.signal.throwIfAborted();
    const id = ++this.lastId;
    const settled = new AbortController();
    try {
      return await new Promise((resolve, reject) => {
        this.jobs.set(id, { settled, resolve, reject });
        const cancel = () => {
          reject(signal.reason);
          this.cancel(id);
        };
        signal.addEventListener('abort', cancel, { signal: settled.signal });
        this.tell({ ...job, id });
      });
    } finally {
      this.jobs.delete(id);
      settled.abort();
    }
  }

  end(reason = 'it was stopped'): void {
    this.ended.abort(new Error(reason));
    for (const job of this.jobs.values()) job.reject(this.ended.signal.reason);
    for (const id of this.cancellations.keys()) this.acknowledge(id);
    this.child?.end();
    this.channel?.destroy();
  }

  private lose(reason: string): void {
    if (!this.isAlive) return;
    if (this.jobs.size === 0) this.options.onLoss(reason);
    this.end(reason);
  }

  private cancel(id: number): void {
    if (!this.isAlive) return;
    let finish!: () => void;
    const done = new Promise<void>((resolve) => (finish = resolve));
    const timer = new Countdown(STUCK_AFTER_MS, () => this.lose('it was stuck, and has been stopped'));
    this.cancellations.set(id, { timer, done, finish });
    this.tell({ type: 'cancel', id });
  }

  private acknowledge(id: number): void {
    const cancellation = this.cancellations.get(id);
    cancellation?.timer.cancel();
    cancellation?.finish();
    this.cancellations.delete(id);
  }

  private tell(message: ToHost): void {
    if (this.isAlive) this.channel?.write(`${JSON.stringify(message)}\n`);
  }

  private receive(line: string): void {
    let message: FromHost;
    try {
      message = FromHost.parse(JSON.parse(line));
    } catch {
      return this.lose('it wrote to descriptor 3, which belongs to its host');
    }
    if ('stack' in message && message.stack) this.options.log(message.stack);
    if (message.type === 'crash') this.lose(message.error);
    else if (message.type === 'cancelled') this.acknowledge(message.id);
    else if (message.type === 'request') void this.grant(message);
    else if (message.error === undefined) this.jobs.get(message.id)?.resolve(message.value);
    else this.jobs.get(message.id)?.reject(new Error(message.error));
  }

  /** A question closes with the call that asked it, or else with the process. */
  private async grant({ id, call, request }: Extract<FromHost, { type: 'request' }>): Promise<void> {
    if (this.openRequests >= MAX_OPEN_REQUESTS)
      return this.lose(`it had over ${MAX_OPEN_REQUESTS} requests open at once`);
    this.openRequests++;
    try {
      const parsed = PluginRequest.safeParse(request);
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      const { signal } = this.jobs.get(call)?.settled ?? this.ended;
      this.tell({ type: 'result', id, value: await this.options.grant(parsed.data, signal) });
    } catch (error) {
      this.tell({ type: 'result', id, error: messageOf(error) });
    } finally {
      this.openRequests--;
    }
  }
}
