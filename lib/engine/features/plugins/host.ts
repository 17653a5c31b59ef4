// Runs inside a host process, which holds one plugin for one session.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { LineSplitter } from '../../../protocol/framing.js';
import { messageOf } from '../../../base/errors.js';
import type { Plugin, PluginContext } from './api.js';
import type { FromHost, Job, ToHost, PluginRequest } from './messages.js';

type Handler = (input: never, context: PluginContext) => unknown;

export function hostPlugin(engine: Duplex): void {
  const sessionId = process.env.HERMES_SESSION_ID ?? '';
  const cwd = process.cwd();
  const handlers: Handler[] = [];
  const running = new Map<number, AbortController>();
  const requests = new Map<number, (result: { value?: unknown; error?: string }) => void>();
  let lastRequest = 0;
  const tell = (message: FromHost, then?: () => void) => engine.write(`${JSON.stringify(message)}\n`, then);

  function ask<Value>(call: number, request: PluginRequest): Promise<Value> {
    return new Promise((resolve, reject) => {
      tell({ type: 'request', id: ++lastRequest, call, request });
      requests.set(lastRequest, ({ value, error }) => (error ? reject(new Error(error)) : resolve(value as Value)));
    });
  }

  async function perform(id: number, job: Job): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    const context: PluginContext = {
      sessionId,
      cwd,
      signal: controller.signal,
      choose: (question, choices) => ask(id, { kind: 'choose', question, choices }),
      send: (text) => ask(id, { kind: 'send', text }),
    };
    try {
      const work =
        job.type === 'load' ? load(job.path, handlers) : handlers[job.handler]?.(job.input as never, context);
      tell({ type: 'result', id, value: await work });
    } catch (error) {
      tell({ type: 'result', id, ...describe(error) });
    } finally {
      running.delete(id);
    }
  }

  function receive(line: string): void {
    const message = JSON.parse(line) as ToHost;
    if (message.type === 'cancel') {
      running.get(message.id)?.abort();
      tell({ type: 'cancelled', id: message.id });
    } else if (message.type === 'result') {
      requests.get(message.id)?.(message);
      requests.delete(message.id);
    } else {
      void perform(message.id, message);
    }
  }

  const lines = new LineSplitter(Infinity, receive, () => {});
  engine.on('data', (chunk: Buffer) => lines.push(chunk));
  engine.on('error', () => process.exit(1)).on('close', () => process.exit(0));
  process.on('uncaughtException', (error) => tell({ type: 'crash', ...describe(error) }, () => process.exit(1)));
}

async function load(path: string, handlers: Handler[]): Promise<object[]> {
  const { default: plugin } = (await import(pathToFileURL(entryOf(path)).href)) as { default?: Plugin };
  if (typeof plugin !== 'function') throw new Error('its default export must be a function');
  const registrations: object[] = [];
  let isOpen = true;
  function register(kind: string, description: { name: string; run: Handler }): void {
    if (!isOpen) throw new Error(`a ${kind} can be registered only while the plugin loads`);
    if (typeof description?.run !== 'function') throw new Error(`the ${kind} ${description?.name} needs a function`);
    registrations.push({ ...description, kind });
    handlers.push((input, context) => description.run(input, context));
  }
  await plugin({
    command: (command) => register('command', command),
    tool: (tool) => register('tool', tool),
    hook: (name, run) => register('hook', { name, run }),
  });
  isOpen = false;
  return registrations;
}

function entryOf(path: string): string {
  if (!statSync(path).isDirectory()) return path;
  const manifest = join(path, 'package.json');
  const { exports, main } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')) : ({} as never);
  let target = exports?.['.'] ?? exports;
  while (target && typeof target === 'object') target = target.node ?? target.import ?? target.default;
  return join(path, target ?? main ?? 'index.js');
}

function describe(error: unknown): { error: string; stack?: string } {
  return { error: messageOf(error) || 'an error without a message', stack: (error as Error | undefined)?.stack };
}
