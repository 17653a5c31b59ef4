import { isPlain } from '../paint/graphemes.js';

const PROMPT = '> ';

/** Writes lines, and echoes the one being typed. Its only controls are line feed, carriage return and backspace. */
export class Printer {
  /** What follows the prompt. Undefined while the cursor is on a fresh line. */
  private echoed: string | undefined;

  constructor(private readonly write: (output: string) => void) {}

  print(lines: readonly string[]): void {
    if (lines.length === 0) return;
    this.leaveLine();
    this.write(`${lines.join('\n')}\n`);
  }

  echo(line: string): void {
    const { echoed } = this;
    if (echoed !== undefined && line.startsWith(echoed)) {
      if (line !== echoed) this.write(line.slice(echoed.length));
    } else if (echoed?.startsWith(line) && isNarrow(echoed.slice(line.length))) {
      this.write('\b \b'.repeat(echoed.length - line.length));
    } else {
      this.leaveLine();
      this.write(PROMPT + line);
    }
    this.echoed = line;
  }

  /** What was typed stays; a bare prompt goes. */
  leaveLine(): void {
    if (this.echoed !== undefined) this.write(this.echoed ? '\n' : `\r${' '.repeat(PROMPT.length)}\r`);
    this.echoed = undefined;
  }
}

function isNarrow(text: string): boolean {
  return text.split('').every((unit) => unit >= ' ' && isPlain(unit.charCodeAt(0)));
}
