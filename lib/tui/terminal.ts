import type { ReadStream, WriteStream } from 'node:tty';
import type { Size } from './paint/pane.js';

type Mode = [on: string, off: string];

const PASTE: Mode = ['\x1b[?2004h', '\x1b[?2004l'];
const FOCUS: Mode = ['\x1b[?1004h', '\x1b[?1004l'];

const MODES: Mode[] = [
  // The title is saved, and emptied before it is restored for terminals that cannot save it.
  ['\x1b[22;2t', '\x1b]2;\x07\x1b[23;2t'],
  ['\x1b[?1049h', '\x1b[?1049l'], // the alternate screen
  ['\x1b[?7l', '\x1b[?7h'], // no wrapping at the right edge
  PASTE,
  FOCUS,
  // Two ways of telling Shift+Enter from Enter: xterm's and kitty's.
  ['\x1b[>4;1m', '\x1b[>4m'],
  ['\x1b[>5u', '\x1b[<u'],
  ['\x1b[?25l', '\x1b[0m\x1b[?25h'], // each frame places the cursor and sets its own styles
];
// Buttons, the wheel and dragging, but not mere movement, which would wake the screen for nothing.
const MOUSE = { on: '\x1b[?1002h\x1b[?1006h', off: '\x1b[?1006l\x1b[?1002l' };
const MODES_OF = { screen: MODES, plain: [PASTE, FOCUS], dumb: [] };

/** Takes the terminal over, and gives it back as it was. */
export class Terminal {
  private isTaken = false;
  private tracksMouse = false;

  constructor(
    private readonly input: ReadStream,
    private readonly output: WriteStream,
    private readonly use: keyof typeof MODES_OF,
  ) {}

  get size(): Size {
    // A terminal that was never given a size reports zero.
    return { columns: this.output.columns || 80, rows: this.output.rows || 24 };
  }

  take(): void {
    // Node skips a mode that it believes is set, but a shell resets it whenever the program is stopped.
    if (this.isTaken) this.input.setRawMode(false);
    this.input.setRawMode(true);
    if (!this.isTaken) this.output.write(MODES_OF[this.use].map(([on]) => on).join(''));
    this.isTaken = true;
  }

  giveBack(): void {
    if (!this.isTaken) return;
    this.trackMouse(false);
    this.isTaken = false;
    this.output.write(
      MODES_OF[this.use]
        .map(([, off]) => off)
        .reverse()
        .join(''),
    );
    this.input.setRawMode(false);
  }

  /** Giving the terminal back turns it off, so each frame says what it wants. */
  trackMouse(isWanted: boolean): void {
    if (!this.isTaken || isWanted === this.tracksMouse) return;
    this.tracksMouse = isWanted;
    this.output.write(isWanted ? MOUSE.on : MOUSE.off);
  }

  write(output: string): void {
    if (this.isTaken) this.output.write(output);
  }

  /** Returns after `fg`, or at once where there is no job control. */
  suspend(): void {
    this.giveBack();
    // The whole group, or a wrapper such as `npm start` would keep the shell waiting.
    process.kill(0, 'SIGTSTP');
    this.take();
  }
}
