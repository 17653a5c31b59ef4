// Another machine's engines, over one ssh connection that is made again whenever it is lost.
import { tail } from '../../base/clip.js';
import { Countdown } from '../../base/countdown.js';
import { UsageError } from '../../base/errors.js';
import { oneLine } from '../../base/sanitize.js';
import type { HostListener, OtherHost } from '../../client/all-sessions.js';
import type { EngineHandle, EngineSource } from '../../client/session-link.js';
import { hangUp } from '../../client/sockets.js';
import type { EngineEntry } from '../../config/sockets.js';
import { Channels, encodeRelayed, onRelayMessages } from './channels.js';
import { MAX_COMPLAINT_LENGTH, NO_SSH, spawnSsh } from './ssh.js';

const PING_MS = 2000;
const SILENCE_MS = 8000;
const GREETING_MS = 20_000;
const RETRY_PAUSES_MS = [500, 1000, 2000, 4000, 8000, 15_000];
const LONGEST_PAUSE_MS = 30_000;
const HINTS: Record<number, string> = {
  2: 'Upgrade hermes-tui there.',
  127: 'Name the program there with --remote-command.',
};

export interface HostOptions {
  ssh?: string[];
  remoteCommand?: string;
}

export function sshHosts({ ssh = [], remoteCommand = 'hermes-tui' }: HostOptions): OtherHost[] {
  if (ssh.some((name) => !name.trim())) throw new UsageError('--ssh was given an empty name.');
  return [...new Set(ssh)].map((name) => new SshHost(name, remoteCommand));
}

class SshHost implements OtherHost {
  readonly engines: EngineSource;
  private readonly channels = new Channels();
  private lastChannel = 0;
  private running: EngineEntry[] = [];
  private onEngines: (() => void) | undefined;
  private listener: HostListener | undefined;
  private failures = 0;
  private retry: NodeJS.Timeout | undefined;
  private end: ((problem: string) => void) | undefined;

  constructor(
    readonly name: string,
    private readonly program: string,
  ) {
    this.engines = {
      remoteHost: name,
      start: () => this.open(null),
      join: (socket) => this.open(socket),
      folder: {
        list: () => this.running,
        watch: (onChange) => {
          this.onEngines = onChange;
          return () => (this.onEngines = undefined);
        },
      },
    };
  }

  follow(listener: HostListener): void {
    this.listener = listener;
    this.connect();
  }

  hurry(): void {
    if (this.listener && !this.end) this.connect();
  }

  drop(problem: string): void {
    this.end?.(problem);
  }

  close(): void {
    this.listener = undefined;
    clearTimeout(this.retry);
    this.drop('');
  }

  private open(socket: string | null): EngineHandle {
    const stream = this.channels.stream(++this.lastChannel, socket);
    const stop = async () => (this.channels.isConnected && (await hangUp(stream))) || stream.destroy();
    return { stream, where: { host: this.name }, stop };
  }

  private connect(): void {
    clearTimeout(this.retry);
    const ssh = spawnSsh({ host: this.name, program: this.program, args: ['gateway', 'relay'] }, false);
    let complaint = '';
    let pings: NodeJS.Timeout | undefined;
    let upSince = Infinity;
    const end = (problem: string) => {
      if (this.end !== end) return;
      this.end = undefined;
      patience.cancel();
      clearInterval(pings);
      ssh.kill();
      // One that fails soon after each greeting is tried no more often than one that never greets.
      if (performance.now() - upSince > SILENCE_MS) this.failures = 0;
      this.listener?.onAway(problem);
      this.channels.disconnect();
      if (this.listener)
        this.retry = setTimeout(() => this.connect(), RETRY_PAUSES_MS[this.failures++] ?? LONGEST_PAUSE_MS);
    };
    const waitFor = (ms: number) => new Countdown(ms, () => end('It does not answer.'));
    let patience = waitFor(GREETING_MS);
    this.end = end;

    ssh.stdin.on('error', () => {});
    ssh.stderr.setEncoding('utf8');
    ssh.stderr.on('data', (text: string) => (complaint = tail(complaint + text, MAX_COMPLAINT_LENGTH)));
    ssh.on('error', () => end(NO_SSH));
    ssh.on('close', (code) => {
      const said = oneLine(complaint.trim().split('\n').at(-1) ?? '') || 'The connection closed.';
      end([said, !pings && HINTS[code ?? 0]].filter(Boolean).join(' '));
    });
    onRelayMessages(ssh.stdout, (message) => {
      if (this.end !== end) return;
      patience.restart();
      this.channels.take(message);
      if (!message.engines) return;
      this.running = message.engines;
      if (pings) return this.onEngines?.();
      patience.cancel();
      patience = waitFor(SILENCE_MS);
      pings = setInterval(() => ssh.stdin.write(encodeRelayed({ ping: true })), PING_MS);
      upSince = performance.now();
      complaint = '';
      this.channels.connect(ssh.stdin);
      this.listener?.onUp();
    });
  }
}
