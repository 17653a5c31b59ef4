// Client commands that work on this machine's disk or devices. Each is a subcommand in a child, off the keyboard's thread.
import { spawn, type ChildProcess } from 'node:child_process';
import { parseArgs } from '../../protocol/commands.js';
import { tail } from '../../base/clip.js';
import type { LocalCommand, ScreenEvent } from '../state/events.js';

const MAX_OUTPUT_LENGTH = 100_000;

/** The subcommand that does what each slash command asks. */
const SUBCOMMANDS = {
  export(arg: string) {
    const { profile, output } = parseArgs('export', arg);
    return ['profile', 'export', output && `--output=${output}`, '--', profile];
  },
  import(arg: string) {
    const { archive, name } = parseArgs('import', arg);
    return ['profile', 'import', name && `--name=${name}`, '--', archive];
  },
  snapshot(arg: string) {
    const { verb, ...operand } = parseArgs('snapshot', arg);
    return ['backup', verb, '--', ...Object.values(operand).map(String)];
  },
};

export class LocalWork {
  private readonly children = new Set<ChildProcess>();
  private recorder: ChildProcess | undefined;
  private speaker: ChildProcess | undefined;
  private speaksReplies = false;

  constructor(private readonly report: (event: ScreenEvent) => void) {}

  async run(name: LocalCommand, arg: string): Promise<string> {
    if (name !== 'voice') return this.start(SUBCOMMANDS[name](arg).filter((word) => word !== undefined)).output;
    this.speaker?.kill();
    // With nothing to say, it only fails if speaking is not set up.
    if (!this.speaksReplies) await this.start(['voice', 'speak']).output;
    this.speaksReplies = !this.speaksReplies;
    return `Replies are ${this.speaksReplies ? 'now' : 'no longer'} spoken.`;
  }

  /** The first call starts a recording and the second ends it. The words go to the draft, never straight out. */
  async dictate(): Promise<void> {
    if (this.recorder) return void this.recorder.kill('SIGINT');
    this.speaker?.kill();
    const { child, output } = this.start(['voice', 'listen']);
    this.recorder = child;
    this.report({ type: 'dictated', text: await output.finally(() => (this.recorder = undefined)) });
  }

  speak(text: string): void {
    if (!this.speaksReplies || !text.trim()) return;
    this.speaker?.kill();
    const { child, output } = this.start(['voice', 'speak'], text);
    this.speaker = child;
    output.catch(({ message }: Error) => {
      this.speaksReplies = false;
      this.report({ type: 'request_failed', message });
    });
  }

  close(): void {
    for (const child of this.children) child.kill();
  }

  private start(args: string[], input = '') {
    const child = spawn(process.execPath, [process.argv[1] ?? '', ...args], { detached: true });
    this.children.add(child);
    child.stdin.on('error', () => {}).end(input);
    let text = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (part: string) => (text = tail(text + part, MAX_OUTPUT_LENGTH)));
    const output = new Promise<string>((resolve, reject) => {
      child.on('error', reject).on('close', (code) => {
        this.children.delete(child);
        if (code) reject(new Error(text.replace(/^hermes-tui: /, '').trim()));
        else resolve(text.trimEnd());
      });
    });
    return { child, output };
  }
}
