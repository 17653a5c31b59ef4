// One session's network: a loopback that its commands share, the proxy, and the ports that cross the wall.
import { randomInt } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { codeOf } from '../../../../base/errors.js';
import { isLoopback } from '../../../net/destination.js';
import { dial, portOf, splice } from '../../../net/tunnel.js';
import type { Action } from '../../../policy/action.js';
import type { PackageSettings } from '../package-settings.js';
import { Loopback } from './loopback.js';
import { openNamespace } from './namespace.js';
import { type Caller, type Checkpoint, Pass } from './pass.js';
import { hostPortAction } from './ports.js';

const LOCALHOST = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];
const MOST_CONNECTIONS = 512;
const MOST_PLACES = 200;

/** What one command is launched with. */
export interface Admission {
  pass: Pass;
  /** The start of an argv that joins the network. Empty on macOS. */
  enter: string[];
  proxy: URL;
  /** For Seatbelt, which has only the host's loopback: where it may connect, and listen. */
  ports: { reached: number[]; published: number[] };
}

export class SandboxNetwork implements Checkpoint {
  /** How often each host was allowed and refused, the latest last. */
  readonly ledger = new Map<string, { allowed: number; refused: number }>();
  /** The user's ports that were opened to the inside. */
  readonly reached = new Set<number>();
  /** For a port inside, the one on the user's machine. */
  readonly published = new Map<number, number>();
  private readonly closing = new AbortController();
  /** Each command calls the proxy by a loopback address of its own, which tells whose a connection is. */
  private readonly commands = new Map<string, { pass: Pass; take: (socket: Socket) => void }>();
  private readonly mirrors = new Map<number, Promise<unknown>>();
  private opening: Promise<{ loopback: Loopback; proxyPort: number }> | undefined;
  private lastQuestion: Promise<unknown> = Promise.resolve();

  /** Seatbelt has no network of its own to give. */
  constructor(
    readonly judge: Checkpoint['judge'],
    private readonly hasOwnLoopback = process.platform === 'linux',
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  async admit(caller: Caller, settings: PackageSettings): Promise<Admission> {
    const pass = new Pass(this, caller, settings);
    // Most commands never connect.
    let proxying: Promise<(socket: Socket) => void> | undefined;
    const take = (socket: Socket) => {
      proxying ??= import('./proxy.js').then(({ createProxy }) => createProxy(pass, (port) => this.connect(port)));
      void proxying.then((proxy) => (pass.signal.aborted || socket.destroyed ? socket.destroy() : proxy(socket)));
    };
    const local = settings.registries.map((place) => new URL(`http://${place}`)).filter(isLoopback);
    if (!this.hasOwnLoopback) {
      const server = this.serve(await listen(0, '127.0.0.1'), take, pass.signal);
      const allowed = await Promise.all(
        local.map(async (url) => ((await pass.isAllowedByRule(url)) ? portOf(url) : [])),
      );
      const ports = { reached: [...this.reached, ...allowed.flat()], published: [...this.published.keys()] };
      return { pass, enter: [], proxy: new URL(`http://127.0.0.1:${portIn(server)}`), ports };
    }
    const { loopback, proxyPort } = await this.open();
    // No program sends what is meant for loopback to a proxy. If the port is taken, the sandbox runs that registry.
    await Promise.all(local.map((url) => this.mirror(portOf(url), url).catch(() => {})));
    const address = [127, randomInt(1, 255), randomInt(256), randomInt(1, 255)].join('.');
    this.commands.set(address, { pass, take });
    pass.signal.addEventListener('abort', () => this.commands.delete(address));
    const proxy = new URL(`http://${address}:${proxyPort}`);
    return { pass, enter: loopback.namespace.enter, proxy, ports: { reached: [], published: [] } };
  }

  /** Lets commands connect to this port of the user's machine. */
  async reach(port: number): Promise<void> {
    if (this.hasOwnLoopback) await this.mirror(port);
    this.reached.add(port);
  }

  /** Lets the user's machine connect to this port. Resolves with its number there, which differs if it was taken. */
  async publish(port: number): Promise<number> {
    let outside = this.published.get(port) ?? port;
    if (this.hasOwnLoopback && !this.published.has(port)) {
      if (this.mirrors.has(port)) throw new Error(`In the sandbox, port ${port} leads to the user's own. Use another.`);
      const servers = await listenOnBoth(port, listen).catch(() => listenOnBoth(0, listen));
      for (const server of servers) this.relay(server, () => this.connect(port));
      outside = portIn(servers[0]);
    }
    this.published.set(port, outside);
    return outside;
  }

  inTurn<Value>(ask: () => Promise<Value>): Promise<Value> {
    const asking = this.lastQuestion.then(ask);
    this.lastQuestion = asking.catch(() => {});
    return asking;
  }

  note(place: string, isAllowed: boolean): void {
    const counts = this.ledger.get(place) ?? { allowed: 0, refused: 0 };
    counts[isAllowed ? 'allowed' : 'refused']++;
    this.ledger.delete(place);
    this.ledger.set(place, counts);
    for (const oldest of this.ledger.keys()) if (this.ledger.size > MOST_PLACES) this.ledger.delete(oldest);
  }

  close(): void {
    this.closing.abort();
    this.opening?.then(({ loopback }) => loopback.close()).catch(() => {});
  }

  private open() {
    const open = async () => {
      this.closing.signal.throwIfAborted();
      const loopback = new Loopback(await openNamespace());
      const server = await loopback.listen(0, '0.0.0.0').catch((error: unknown) => {
        loopback.close();
        throw error;
      });
      this.serve(server, (socket) => {
        const command = this.commands.get(socket.localAddress ?? '');
        if (command) command.take(socket);
        else socket.destroy();
      });
      return { loopback, proxyPort: portIn(server) };
    };
    return (this.opening ??= open().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }

  private async connect(port: number): Promise<Socket> {
    if (!this.hasOwnLoopback) throw new Error('loopback is not reached through the proxy');
    return (await this.open()).loopback.connect(port);
  }

  private mirror(port: number, registry?: URL): Promise<unknown> {
    const connectOutside = async () => {
      const newest = [...this.commands.values()].at(-1)?.pass;
      if (registry && !this.reached.has(port) && newest) await newest.clear(registry);
      else await this.confirm(port, hostPortAction([port]), newest);
      return dial(LOCALHOST, port, this.closing.signal);
    };
    const start = async () => {
      if (this.published.has(port)) throw new Error(`Port ${port} is published, so it is the sandbox's own.`);
      const { loopback } = await this.open();
      const servers = await listenOnBoth(port, (...where) => loopback.listen(...where));
      for (const server of servers) this.relay(server, connectOutside);
    };
    const starting = this.mirrors.get(port) ?? start();
    this.mirrors.set(port, starting);
    return starting.catch((error: unknown) => {
      this.mirrors.delete(port);
      throw codeOf(error) === 'EADDRINUSE' ? new Error(`A sandboxed program listens on port ${port} itself.`) : error;
    });
  }

  /** A deny rule, or plan mode, may have come into force since the port was opened. */
  private async confirm(port: number, action: Action, pass: Pass | undefined): Promise<void> {
    const isAllowed = this.reached.has(port) && (await this.judge(action)).decision !== 'deny';
    this.note(`localhost:${port}`, isAllowed);
    if (isAllowed) return;
    pass?.tell(`The sandbox blocked a connection to localhost:${port}: the user's rules or mode forbid it`);
    throw new Error('refused');
  }

  private relay(server: Server, connect: () => Promise<Socket>): void {
    this.serve(server, (socket) => {
      socket.allowHalfOpen = true;
      connect().then(
        (onward) => splice(socket.setNoDelay(), onward.setNoDelay(), this.closing.signal),
        () => socket.destroy(),
      );
    });
  }

  private serve(server: Server, take: (socket: Socket) => void, until = this.closing.signal): Server {
    server.maxConnections = MOST_CONNECTIONS;
    server.on('error', () => {}).on('connection', (socket) => take(socket.on('error', () => {})));
    if (until.aborted) server.close();
    else until.addEventListener('abort', () => server.close());
    return server.unref();
  }
}

const portIn = (server: Server) => (server.address() as AddressInfo).port;

async function listen(port: number, host: string): Promise<Server> {
  const server = createServer().listen(port, host);
  await once(server, 'listening');
  return server;
}

/** `localhost` is both addresses, and with only one of them a browser may find another service at the other. */
async function listenOnBoth(port: number, listenAt: typeof listen): Promise<[Server, ...Server[]]> {
  const first = await listenAt(port, '127.0.0.1');
  try {
    return [first, await listenAt(portIn(first), '::1')];
  } catch (error) {
    // Any other failure means that there is no IPv6.
    if (codeOf(error) !== 'EADDRINUSE') return [first];
    first.close();
    throw error;
  }
}
