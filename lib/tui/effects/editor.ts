// Lends the terminal to the user's editor. The screen goes on taking the engine's events, and paints nothing.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ReadStream } from 'node:tty';
import { decodeText } from '../../base/decode.js';
import { messageOf } from '../../base/errors.js';
import type { ComposerEvent, Effect } from '../state/events.js';
import type { State } from '../state/state.js';

const LONGEST_TOUCH_GAP_MS = 30_000;
const NOT_FOUND = 127;
const [SAVE_TITLE, RESTORE_TITLE] = ['\x1b[22;2t', '\x1b]2;\x07\x1b[23;2t'];

export class Editor {
  private child: ChildProcess | undefined;
  private announced: string | undefined;
  private touching: NodeJS.Timeout | undefined;

  constructor(
    private readonly input: ReadStream,
    private readonly perform: (effect: Effect) => void,
  ) {}

  /** With `fileName`, the text is a file's, and the editor gets it exactly. */
  async edit(text: string, fileName?: string): Promise<ComposerEvent> {
    let folder: string | undefined;
    try {
      folder = await mkdtemp(join(tmpdir(), 'hermes-draft-'));
      const path = join(folder, fileName ?? 'message.md');
      await writeFile(path, fileName ? text : text && `${text}\n`, { mode: 0o600 });
      await this.run(path);
      return { type: 'editor_closed', text: decodeText(await readFile(path)).text };
    } catch (error) {
      return {
        type: 'editor_failed',
        message: `${messageOf(error)}. The ${fileName ? 'request' : 'draft'} is as it was.`,
      };
    } finally {
      if (folder) await rm(folder, { recursive: true, force: true }).catch(() => {});
      this.announce(undefined);
    }
  }

  /** Says that a request waits, and keeps it from timing out unseen. */
  follow({ dialog, rewrite }: State): void {
    const prompt = dialog?.prompt;
    if (prompt?.prompt_id === this.announced) return;
    const isNews = !rewrite?.isOpen || rewrite.promptId !== prompt?.prompt_id;
    this.announce(prompt?.prompt_id, prompt?.kind === 'approval' ? 'approval' : 'question', isNews);
    if (prompt?.kind !== 'approval') return;
    const touch = () => this.perform({ type: 'touch', promptId: prompt.prompt_id });
    touch();
    this.touching = setInterval(touch, Math.min((prompt.timeout_s * 1000) / 4 || Infinity, LONGEST_TOUCH_GAP_MS));
  }

  /** The screen is ending, and the editor would be left on a terminal that is the shell's again. */
  stop(): void {
    this.child?.kill('SIGTERM');
  }

  private announce(promptId: string | undefined, what = '', rings = false): void {
    clearInterval(this.touching);
    if (this.announced) process.stdout.write(RESTORE_TITLE);
    if (promptId) process.stdout.write(`${SAVE_TITLE}\x1b]2;${what} pending · hermes-tui\x07${rings ? '\x07' : ''}`);
    this.announced = promptId;
  }

  private async run(path: string): Promise<void> {
    const command = process.env.VISUAL?.trim() || process.env.EDITOR?.trim() || 'vi';
    // The variable may hold arguments, as in "code --wait".
    this.child = spawn('/bin/sh', ['-c', `exec ${command} "$1"`, 'sh', path], { stdio: [this.input, 1, 2] });
    const [code, signal] = (await once(this.child, 'exit')) as [number | null, string | null];
    if (code === NOT_FOUND) throw new Error(`The editor ${command} was not found; set VISUAL or EDITOR`);
    if (code !== 0) throw new Error(`The editor ${command} ended with ${signal ?? `status ${code}`}`);
  }
}
