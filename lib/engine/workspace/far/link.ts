// One sitting on the far side. Its first shell, the keeper, takes only short requests about processes, so that it can
// always end one. Workers take the rest.
import { EventEmitter, once } from 'node:events';
import { messageOf } from '../../../base/errors.js';
import { abortable, waitAtMost, withTimeLimit } from '../../../base/waiting.js';
import { LinkLost } from '../files.js';
import { parseVariables } from '../variables.js';
import { FarShell, linkLost, newMark, type Reply } from './shell.js';
import type { Transport } from './transport.js';
import { words } from './words.js';
import REAPER from '../../process/reaper.sh';
import LEADER from './leader.sh';

const MOST_WORKERS = 3;
const HEARTBEAT_MS = 30_000;
/** After this long without a heartbeat, the far side takes the link for lost. */
const FAR_PATIENCE_S = 150;
const GREETING_PATIENCE_MS = 60_000;
const SILENT = 'it does not answer. Does a start-up file there wait for input, or start another shell?';
const CLOSE_PATIENCE_MS = 1000;

export interface FarFacts {
  /** Private, and removed with the link. */
  folder: string;
  bash: string;
  platform: string;
  /** As Node names it. */
  arch: string;
  home: string;
  /** What a program gets that is started there. */
  variables: NodeJS.ProcessEnv;
}

export interface Worker {
  shell: FarShell;
  pid: number;
}

export interface Asking {
  input?: Buffer | undefined;
  /** Ends what the request has started. */
  signal?: AbortSignal | undefined;
}

export class Link {
  /** Stands between the files of one answer. */
  readonly parting = newMark();
  private readonly loss = new AbortController();
  private readonly idle: Worker[] = [];
  private readonly vacancies = new EventEmitter().setMaxListeners(0);
  private busy = 0;

  static async open(transport: Transport, signal: AbortSignal): Promise<Link> {
    await transport.start(signal);
    const keeper = new FarShell(transport, 'keep', [`hermes-tui-${newMark().slice(0, 6)}`, FAR_PATIENCE_S, REAPER]);
    try {
      const greet = (limit: AbortSignal) => abortable(keeper.greeting, limit);
      const greeting = await withTimeLimit(GREETING_PATIENCE_MS, signal, greet, new Error(SILENT));
      const link = new Link(transport, keeper, factsIn(greeting));
      const { folder } = link.facts;
      const save = (name: string, text: string) => `printf %s ${words([text])} >${words([`${folder}/${name}`])}`;
      await abortable(keeper.ask(`${save('parting', link.parting)}; ${save('leader', LEADER)}`), signal);
      return link;
    } catch (cause) {
      keeper.end();
      signal.throwIfAborted();
      const why = cause instanceof LinkLost ? keeper.complaint || 'it ended without a word' : messageOf(cause);
      throw new Error(`Cannot start bash in ${transport.name}: ${why}`, { cause });
    }
  }

  private constructor(
    readonly transport: Transport,
    readonly keeper: FarShell,
    readonly facts: FarFacts,
  ) {
    EventEmitter.setMaxListeners(0, this.lost);
    let isAnswered = true;
    const heartbeat = setInterval(() => {
      if (!isAnswered) return keeper.end();
      isAnswered = false;
      void this.tell(':').then(() => (isAnswered = true));
    }, HEARTBEAT_MS).unref();
    void keeper.ended.then(() => {
      clearInterval(heartbeat);
      this.loss.abort(linkLost(transport, keeper.complaint));
    });
  }

  get lost(): AbortSignal {
    return this.loss.signal;
  }

  /** Asks the keeper. Undefined if the link is lost. */
  tell(request: string): Promise<Reply | undefined> {
    return this.keeper.ask(request).catch(() => undefined);
  }

  /** For the reaper there, which takes the same words as the one here. */
  reap(verb: 'watch' | 'end' | 'forget', pid: number): Promise<Reply | undefined> {
    return this.tell(`echo ${verb} ${pid} >&9`);
  }

  /** Asks a worker. Rejects if the link is lost, or `signal` aborts. */
  async ask(request: string, { input, signal = new AbortController().signal }: Asking = {}): Promise<Reply> {
    while (this.busy >= MOST_WORKERS) await once(this.vacancies, 'vacancy', { signal });
    signal.throwIfAborted();
    this.busy++;
    try {
      let worker = this.idle.pop();
      while (worker && !worker.shell.isAlive) worker = this.idle.pop();
      worker ??= await this.newWorker(signal);
      const { shell } = worker;
      const stop = () => shell.end(signal.reason as Error);
      signal.addEventListener('abort', stop);
      if (signal.aborted) stop();
      const reply = await shell.ask(request, input).finally(() => signal.removeEventListener('abort', stop));
      this.idle.push(worker);
      return reply;
    } finally {
      this.busy--;
      this.vacancies.emit('vacancy');
    }
  }

  /** It leads a process session there, all of which ends with it unless `isSpared`. */
  async newWorker(signal: AbortSignal, isSpared = () => false): Promise<Worker> {
    this.lost.throwIfAborted();
    const shell = new FarShell(this.transport, 'work', [this.facts.folder]);
    const end = () => shell.end(this.lost.reason as Error);
    this.lost.addEventListener('abort', end);
    void shell.ended.then(() => this.lost.removeEventListener('abort', end));
    const pid = Number(
      await abortable(shell.greeting, signal).catch((error: unknown) => {
        shell.end();
        throw error;
      }),
    );
    await this.reap('watch', pid);
    void shell.ended.then(() => (isSpared() ? undefined : this.reap('end', pid)));
    return { shell, pid };
  }

  /** The reaper there then ends what is left. */
  async close(): Promise<void> {
    this.keeper.hangUp();
    await waitAtMost(CLOSE_PATIENCE_MS, this.keeper.ended);
    this.keeper.end();
  }
}

function factsIn(greeting: string): FarFacts {
  const fields = greeting.split('\0');
  const [folder = '', bash = '', system = '', machine = '', home = ''] = fields.splice(-5);
  // These are of the shell that reported them.
  const { PWD: _, OLDPWD: __, SHLVL: ___, ...variables } = parseVariables(fields.join('\0')) ?? {};
  return {
    folder,
    bash,
    platform: /^[a-z]*/.exec(system)?.[0] ?? '',
    arch: { x86_64: 'x64', aarch64: 'arm64' }[machine] ?? machine,
    home: home.replace(/(?<=.)\/+$/, ''),
    variables,
  };
}
