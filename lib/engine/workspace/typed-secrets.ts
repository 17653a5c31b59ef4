// What the user types while echo is off must not come back through a program's output.

const MARK = '[hidden]';
/** Anything shorter is more likely a key for a menu, and hiding it would garble all that follows. */
const SHORTEST_LASTING = 4;
const LONGEST = 4096;
const MOST_KEPT = 200;
const KEY_SEQUENCE = /\x1b(\[[0-?]*[ -/]*[@-~]|O.)?/g;

/** `password`: echo is off, and the terminal collects a line. `raw`: echo is off, and the program takes each key. */
export type InputMode = 'echo' | 'password' | 'raw';

/** Learns secrets from the keys sent to one command, and takes them out of its output. */
export class SecretFilter {
  private readonly own = new Set<string>();
  private line = '';
  /** The end of the output so far, if it could be the start of a secret. */
  private held = '';

  /** `shared` holds the passwords of the whole session, since a later command may print one. */
  constructor(private readonly shared: Set<string>) {}

  /** Call before the keys are sent. */
  noteKeys(keys: string, mode: InputMode): void {
    if (mode === 'echo') return this.endLine('raw');
    for (const key of keys.replace(KEY_SEQUENCE, '')) {
      if ('\r\n\x04'.includes(key)) this.endLine(mode);
      else if (key === '\x7f' || key === '\b') this.line = this.line.replace(/.$/su, '');
      else if (key === '\x17') this.line = this.line.replace(/\w*\W*$/, '');
      else if (key === '\x15' || key === '\x03') this.line = '';
      else if (this.line.length < LONGEST) this.line += key;
    }
  }

  /** Returns what may be shown now. */
  push(output: string): string {
    // A program that reads a fixed number of keys needs no Enter.
    const unfinished = this.line.length >= SHORTEST_LASTING ? [this.line] : [];
    const secrets = [...this.shared, ...this.own, ...unfinished].toSorted((a, b) => b.length - a.length);
    if (secrets.length === 0 && !this.held) return output;
    // NUL is never shown, so it can stand for a secret, where a short one might match inside the mark.
    let text = this.held + output.replaceAll('\0', '');
    for (const secret of secrets) text = text.replaceAll(secret, '\0');
    const shown = text.length - Math.max(0, ...secrets.map((secret) => overlap(text, secret)));
    this.held = text.slice(shown);
    return text.slice(0, shown).replaceAll('\0', MARK);
  }

  /** Returns what was held back, once no more output will come. */
  flush(): string {
    const { held } = this;
    this.held = '';
    return held.length >= SHORTEST_LASTING ? MARK : held;
  }

  private endLine(mode: InputMode): void {
    const secret = this.line.trim();
    this.line = '';
    const isLong = secret.length >= SHORTEST_LASTING;
    if (!secret || (mode === 'raw' && !isLong)) return;
    const secrets = mode === 'password' && isLong ? this.shared : this.own;
    secrets.add(secret);
    for (const oldest of secrets) if (secrets.size > MOST_KEPT) secrets.delete(oldest);
  }
}

/** The length of the longest end of `text` that starts `secret`. */
function overlap(text: string, secret: string): number {
  let length = Math.min(text.length, secret.length - 1);
  while (length > 0 && !text.endsWith(secret.slice(0, length))) length--;
  return length;
}
