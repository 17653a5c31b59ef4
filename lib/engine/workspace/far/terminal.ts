// A terminal on the far side, which serves one command after another for as long as none leaves anything on it.
import { oneLine, sanitize } from '../../../base/sanitize.js';
import { abortable, waitAtMost } from '../../../base/waiting.js';
import { MARK_START, MarkScanner, openPty, type Running } from '../pty.js';
import type { OpenedCommand } from '../running-command.js';
import type { Link } from './link.js';
import { newMark } from './shell.js';
import { words } from './words.js';

export const LOST_STATUS = 255;
const HANG_UP_MS = 2000;
const LONGEST_COMPLAINT = 500;

export class FarTerminal {
  isAlive = true;
  /** What a command left unread would reach the next. */
  private wasTypedTo = false;
  private user: { take(text: string): void; leave(): void } | undefined;

  static async open(link: Link, signal: AbortSignal): Promise<FarTerminal> {
    const { transport, facts } = link;
    const mark = newMark();
    const folder = `${facts.folder}/${mark.slice(0, 8)}`;
    const argv = [facts.bash, '--norc', '-p', `${facts.folder}/leader`, mark, folder];
    const local = await openPty(transport.launch(argv, { terminal: true }));
    const greeting = new RegExp(`${MARK_START}${mark} (\\d+) (\\S+) ([^;]+);`);
    let terminal: FarTerminal | undefined;
    let said = '';
    const ready = new Promise<FarTerminal>((resolve, reject) => {
      local.begin((text) => {
        if (terminal) return terminal.user?.take(text);
        said = (said + text).slice(-4 * LONGEST_COMPLAINT);
        const [, pid, settings = '', device = ''] = greeting.exec(said) ?? [];
        if (pid)
          resolve((terminal = new FarTerminal(link, local, { mark, folder, pid: Number(pid), settings, device })));
      });
      void local.returned.then(() => {
        const why = oneLine(sanitize(said).trim()).slice(-LONGEST_COMPLAINT) || 'the link was lost';
        reject(new Error(`Nothing ran: no terminal could be opened in ${transport.name}: ${why}`));
      });
    });
    return abortable(ready, AbortSignal.any([signal, link.lost])).catch((error: unknown) => {
      local.end();
      link.lost.throwIfAborted();
      throw error;
    });
  }

  private constructor(
    readonly link: Link,
    private readonly local: Running,
    readonly there: { mark: string; folder: string; pid: number; settings: string; device: string },
  ) {
    void link.reap('watch', there.pid);
    link.lost.addEventListener('abort', this.lose);
    void local.returned.then(this.lose);
  }

  /** For one command, which starts with `begin`. */
  take(): OpenedCommand['pty'] & { rest(): boolean } {
    const { link, there } = this;
    let listener: ((text: string) => void) | undefined;
    let status: number | undefined;
    let markReturned!: (status: number) => void;
    let markExited!: () => void;
    const returned = new Promise<number>((resolve) => (markReturned = resolve));
    const exited = new Promise<void>((resolve) => (markExited = resolve));
    const scanner = new MarkScanner(MARK_START + there.mark, (text) => listener?.(text));
    const user = (this.user = {
      take(text: string) {
        if (status !== undefined) return listener?.(text);
        status = scanner.push(text);
        if (status !== undefined) markReturned(status);
      },
      leave() {
        markReturned(LOST_STATUS);
        markExited();
      },
    });
    if (!this.isAlive) user.leave();
    const isInUse = () => this.user === user && this.isAlive;
    return {
      returned,
      exited,
      pid: there.pid,
      device: there.device,
      write: (keys) => {
        if (!isInUse()) return;
        this.wasTypedTo = true;
        this.local.write(keys);
      },
      begin: (onText) => {
        listener = onText;
        if (isInUse()) void link.tell(`echo 1<>${words([`${there.folder}.go`])}`);
        else onText(describeLoss(link));
      },
      end: () => {
        if (isInUse()) this.end();
      },
      rest: () => {
        if (!isInUse() || this.wasTypedTo) return false;
        this.user = undefined;
        markExited();
        void link.tell(`stty ${words([there.settings])} <${words([there.device])}`);
        return true;
      },
    };
  }

  end(): void {
    if (!this.isAlive) return;
    const { link, there, user } = this;
    this.isAlive = false;
    this.user = undefined;
    link.lost.removeEventListener('abort', this.lose);
    void link.tell(`echo end ${there.pid} >&9; rm -rf ${words([there.folder, `${there.folder}.go`])}`);
    // A hang-up at once would not give its processes the time that the reaper does.
    const hangUp = () => this.local.end();
    void waitAtMost(link.lost.aborted ? 0 : HANG_UP_MS, this.local.returned).then(hangUp);
    user?.leave();
  }

  private readonly lose = (): void => {
    this.user?.take(describeLoss(this.link));
    this.end();
  };
}

const describeLoss = ({ transport }: Link) =>
  `\n[The link to ${transport.name} was lost, which ends the command. It may have had an effect. The next call connects again]\n`;
