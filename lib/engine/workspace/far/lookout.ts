// Asks the keeper what a command's processes are doing. With the link lost, there are none.
import { type Follower, portsIn } from '../followers.js';
import { CALLS, inputModeIn, LOOKS_LIKE_PROMPT } from '../input-wait.js';
import type { Lookout } from '../running-command.js';
import type { Link } from './link.js';
import { words } from './words.js';

export class FarLookout implements Lookout {
  readonly seesAll = false;
  /** The newest process that is older than the command, or 0. */
  startedAfter = 0;
  /** Nothing holds the terminal but its leader, as far as can be known. */
  isTerminalFree = false;
  private knownPorts: number[] = [];

  constructor(
    private readonly link: Link,
    private readonly pid: number,
    private readonly device = '',
  ) {}

  leftovers(): Promise<Follower[]> {
    return this.look();
  }

  remaining(): Promise<Follower[]> {
    return this.look();
  }

  /** As of the last look. */
  ports(): number[] {
    return this.knownPorts;
  }

  async waiting(openLine: string) {
    const calls = CALLS[this.link.facts.arch];
    const threads = (await this.look()).flatMap((each) => each.threads);
    if (threads.some((call) => call.endsWith('t') && calls?.read.includes(parseInt(call)))) return 'yes';
    // Which descriptors these wait for is in the process's memory, which bash cannot read.
    const unclear = [calls?.select, calls?.poll, calls?.epoll].flat();
    const mayWait = threads.some((call) => call === '?' || !calls || unclear.includes(parseInt(call)));
    if (!mayWait || !LOOKS_LIKE_PROMPT.test(openLine)) return 'no';
    return (await this.inputMode()) === 'password' ? 'yes' : 'likely';
  }

  async inputMode() {
    return inputModeIn(String((await this.link.tell(`stty -a <${words([this.device])}`))?.output ?? ''));
  }

  private async look(): Promise<(Follower & { threads: string[] })[]> {
    const reply = await this.link.tell(`followers ${words([this.pid, this.startedAfter, this.device])}`);
    const text = String(reply?.output ?? '');
    this.isTerminalFree = text === '' && this.link.facts.platform === 'linux';
    this.knownPorts = portsIn(text, new Set(text.match(/socket:\[\d+\]/g)));
    return [...text.matchAll(/^follower (\d+) (\S+) (.*)$/gm)].map(([, pid, threads = '', name = '']) => ({
      pid: Number(pid),
      name,
      threads: threads.split(','),
    }));
  }
}
