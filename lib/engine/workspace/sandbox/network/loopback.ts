// A socket stays in the network that it was made in. So a helper makes ours inside, hands them over, and soon exits.
import { type ChildProcess, spawn } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import type { Server, Socket } from 'node:net';
import { type Namespace, PATIENCE_MS } from './namespace.js';

/** A page's requests come in bursts, and a start costs more than all of them. */
const LINGER_MS = { listen: 0, connect: 3000 };

const HELPER = `
const net = require('node:net');
const both = [{ address: '127.0.0.1', family: 4 }, { address: '::1', family: 6 }];
const lookup = (name, options, found) => process.nextTick(found, null, both);
process.on('disconnect', process.exit).on('message', ({ id, verb, host, port }) => {
  const made = verb === 'listen'
    ? net.createServer().listen(port, host, () => process.send({ id }, made, () => made.close()))
    : net.connect({ host, port, lookup, autoSelectFamily: true }, () => process.send({ id }, made)).pause();
  made.on('error', ({ code }) => process.send({ id, code }));
});`;

type Settle = (made: unknown, code?: string) => void;

/** The sandbox's side of the wall. */
export class Loopback {
  private helper: { child: ChildProcess; waiting: Map<number, Settle> } | undefined;
  private lingering: NodeJS.Timeout | undefined;
  private lastId = 0;
  private isClosed = false;

  constructor(readonly namespace: Namespace) {}

  listen(port: number, host: string): Promise<Server> {
    return this.make('listen', host, port) as Promise<Server>;
  }

  connect(port: number): Promise<Socket> {
    return this.make('connect', 'localhost', port) as Promise<Socket>;
  }

  close(): void {
    this.isClosed = true;
    this.dismiss();
    this.namespace.close();
  }

  private make(verb: keyof typeof LINGER_MS, host: string, port: number): Promise<unknown> {
    if (this.isClosed) return Promise.reject(new Error('The session has closed.'));
    clearTimeout(this.lingering);
    const helper = (this.helper ??= this.start());
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => settle(undefined, 'ETIMEDOUT'), PATIENCE_MS);
      const settle: Settle = (made, code = 'EPIPE') => {
        clearTimeout(deadline);
        helper.waiting.delete(id);
        if (helper.waiting.size === 0 && this.helper === helper)
          this.lingering = setTimeout(() => this.dismiss(), LINGER_MS[verb]).unref();
        if (made) resolve(made);
        else reject(Object.assign(new Error(`Cannot ${verb} on port ${port} in the sandbox (${code}).`), { code }));
      };
      helper.waiting.set(id, settle);
      helper.child.send({ id, verb, host, port });
    });
  }

  private start() {
    const [program, ...args] = [...this.namespace.enter, process.execPath, '-e', HELPER];
    const child = spawn(program, args, { cwd: '/', env: {}, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    const waiting = new Map<number, Settle>();
    const fail = () => {
      if (this.helper?.child === child) this.dismiss();
      for (const settle of waiting.values()) settle(undefined);
    };
    child.on('message', ({ id, code }: { id: number; code?: string }, made) =>
      waiting.get(id)?.(
        (made as EventEmitter | undefined)?.on('error', () => {}),
        code,
      ),
    );
    child.on('error', fail).on('exit', fail);
    return { child, waiting };
  }

  private dismiss(): void {
    clearTimeout(this.lingering);
    this.helper?.child.kill();
    this.helper = undefined;
  }
}
