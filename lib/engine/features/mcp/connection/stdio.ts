import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { LineSplitter } from '../../../../protocol/framing.js';
import { clipEnd } from '../../../../base/clip.js';
import { watchChild } from '../../../process/children.js';
import GO_AHEAD from '../../../process/go-ahead.sh';
import { findProgram } from '../../../process/launch.js';
import type { ServerContext } from '../entry.js';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from '../failures.js';

// What a server started may hold its pipes open, so its last words are not awaited for longer than this.
const LAST_WORDS_MS = 200;
const BASELINE = ['PATH', 'HOME', 'USER', 'LANG', 'LC_ALL', 'TERM', 'SHELL', 'TMPDIR'];
// A company's proxy usually comes with a certificate authority of its own.
const TRUST = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** A local server. The SDK's own transport would share our process session with it, and it would outlive a kill. */
export class Program {
  private speaker: Transport | undefined;

  private constructor(
    private readonly context: ServerContext,
    private readonly input: Writable,
  ) {}

  /** It runs until `lifetime` aborts. */
  static async start(
    context: ServerContext,
    lifetime: AbortSignal,
    onLost: (reason: string) => void,
  ): Promise<Program> {
    const { entry, workspace, log } = context;
    context.beforeStart?.();
    const env = environmentFor(context);
    const cwd = resolve(workspace, entry.cwd ?? '.');
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} is missing; correct cwd in config.yaml.`);
    const command = entry.command ?? '';
    const path = command.includes('/') ? resolve(cwd, command) : findProgram(command, env);
    if (!path || !existsSync(path))
      throw new Error(`The program "${command}" was not found; install it, or give its full path.`);

    const program = spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', 'server', path, ...entry.args], {
      cwd,
      env,
      detached: true,
    });
    if (program.pid === undefined) throw (await once(program, 'error'))[0];
    const child = watchChild(program.pid);
    lifetime.addEventListener('abort', () => {
      program.stdin.end();
      child.end();
    });
    const started = new Program(context, program.stdin);

    const tooLarge = () => onLost(TOO_LARGE);
    const lines = new LineSplitter(MAX_MESSAGE_BYTES, (line) => started.receive(line), tooLarge);
    program.stdout.on('data', (chunk: Buffer) => {
      lines.push(chunk);
      // Node reads up to 2 MB of a pipe at a stretch, and a request to stop would wait behind them all.
      program.stdout.pause();
      setImmediate(() => program.stdout.resume());
    });
    program.stderr.setEncoding('utf8').on('data', (text: string) => log.write(text));
    // A death shows in the exit.
    program.stdin.on('error', () => {});
    program.once('exit', (code, signal) => {
      const report = () => onLost(`It exited with ${signal ?? `code ${code}`}.`);
      program.once('close', report);
      setTimeout(report, LAST_WORDS_MS).unref();
    });
    await child.registered;
    program.stdin.write('\n');
    return started;
  }

  /** Closing it leaves the program running, so that another revision can be tried without a second start. */
  transport(): Transport {
    const transport: Transport = {
      start: async () => void (this.speaker = transport),
      send: async (message) => void this.input.write(`${JSON.stringify(message)}\n`),
      close: async () => {
        if (this.speaker !== transport) return;
        this.speaker = undefined;
        transport.onclose?.();
      },
    };
    return transport;
  }

  private receive(line: string): void {
    // A banner without a line break runs into the message after it.
    const start = line.search(/\{\s*"/);
    const message = start === -1 ? undefined : parseMessage(line.slice(start));
    const stray = message ? line.slice(0, start) : line;
    if (stray.trim()) this.context.log.note(`On stdout: ${clipEnd(stray, 1000)}`);
    if (message) this.speaker?.onmessage?.(message);
  }
}

function parseMessage(text: string): JSONRPCMessage | undefined {
  // A refusal by the schema costs a hundred times this test, and a server may log in JSON without end.
  if (!text.includes('"jsonrpc"') || !/"(?:method|result|error)"/.test(text)) return undefined;
  try {
    return JSONRPCMessageSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** All that a local server gets. Without the proxy, one that npx or uvx must first download would never start. */
function environmentFor({ entry, config }: Pick<ServerContext, 'entry' | 'config'>): NodeJS.ProcessEnv {
  const { http, https, exceptions } = config.proxies;
  // We always reach loopback directly, but most programs must be told to.
  const direct = exceptions === '*' ? '*' : [exceptions, 'localhost', '127.0.0.1'].filter(Boolean).join();
  const proxies = http || https ? { HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: direct } : {};
  const own = new Set(Object.keys(entry.env).map((name) => name.toUpperCase()));
  return {
    ...Object.fromEntries(BASELINE.map((name) => [name, config.shellEnv[name]])),
    ...Object.fromEntries(TRUST.map((name) => [name, config.env[name]])),
    // Programs differ on which case they read, so either case in the entry stands in for both.
    ...Object.fromEntries(
      Object.entries(proxies)
        .filter(([name]) => !own.has(name))
        .flatMap(([name, value]) => [name, name.toLowerCase()].map((spelling) => [spelling, value])),
    ),
    ...entry.env,
  };
}
