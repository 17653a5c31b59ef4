import { StringDecoder } from 'node:string_decoder';
import { ALT, nameCharacter, nameSequence } from './key-names.js';
import { readMouse, type MouseReport } from './mouse.js';

export type Keystroke =
  | { type: 'key'; name: string }
  /** One typed character. */
  | { type: 'text'; text: string }
  | { type: 'paste'; text: string };

export type Input = Keystroke | MouseReport;

const ESC = '\x1b';
const CTRL_C = '\x03';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const SEQUENCE_WAIT_MS = 50;
const PASTE_WAIT_MS = 2000;

const SEQUENCE = /^\x1b(\x1b?)(?:\[([0-?]*)[ -/]*|O(\d*))([@-~])/;
const UNFINISHED_SEQUENCE = /^\x1b\x1b?(?:\[[ -?]{0,64}|O\d?)?$/;
const ALT_PAIR = /^\x1b([\x08\r -\x7f])/;
const TEXT_RUN = /^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]+/;
// No hand types past a line break, or past a tab in mid-text, within one read.
const PASTED_RUN = /[\r\n][^\r\n]|\r\n|[^\t]\t+[^\t]/;

/** Turns the terminal's bytes into keystrokes. It keeps no clock: the caller flushes it after `patience` of silence. */
export class Decoder {
  private readonly utf8 = new StringDecoder('utf8');
  private rest = '';
  private pasted: string[] | undefined;
  /** A paste without markers may go on in the next read. */
  private inBurst = false;

  /** Milliseconds to wait for more input before `flush`; undefined when nothing is open. */
  get patience(): number | undefined {
    if (this.pasted) return PASTE_WAIT_MS;
    return this.rest || this.inBurst ? SEQUENCE_WAIT_MS : undefined;
  }

  push(bytes: Buffer): Input[] {
    const text = this.utf8.write(bytes);
    // A paste whose end marker was lost must not swallow the one key that always works.
    const strokes: Input[] = this.pasted && text === CTRL_C ? this.flush() : [];
    if (text === '\r') this.inBurst = false;
    this.rest += text;
    while (this.rest && this.take(strokes));
    return strokes;
  }

  flush(): Keystroke[] {
    const { rest, pasted } = this;
    this.rest = '';
    this.pasted = undefined;
    this.inBurst = false;
    if (pasted) return [paste(pasted.join('') + rest)];
    return rest === ESC || rest === ESC + ESC ? key('Esc') : [];
  }

  /** False when what is left needs more input. */
  private take(strokes: Input[]): boolean {
    if (this.pasted) return this.takePaste(this.pasted, strokes);
    if (this.rest.startsWith(ESC)) return this.takeEscape(strokes);
    const run = TEXT_RUN.exec(this.rest)?.[0] ?? this.rest.charAt(0);
    this.inBurst = TEXT_RUN.test(run) && (this.inBurst || PASTED_RUN.test(run));
    this.rest = this.rest.slice(run.length);
    if (this.inBurst) strokes.push(paste(run));
    else for (const character of run) strokes.push(...typed(character));
    return true;
  }

  private takePaste(pasted: string[], strokes: Input[]): boolean {
    const end = this.rest.indexOf(PASTE_END);
    // The marker may be split across reads.
    const length = end === -1 ? Math.max(0, this.rest.length - PASTE_END.length) : end;
    pasted.push(this.rest.slice(0, length));
    this.rest = this.rest.slice(length);
    if (end === -1) return false;
    strokes.push(paste(pasted.join('')));
    this.pasted = undefined;
    this.rest = this.rest.slice(PASTE_END.length);
    return true;
  }

  private takeEscape(strokes: Input[]): boolean {
    const mouse = readMouse(this.rest);
    if (mouse === 'unfinished' || UNFINISHED_SEQUENCE.test(this.rest)) return false;
    if (mouse) {
      strokes.push(...mouse.reports);
      this.rest = this.rest.slice(mouse.length);
      return true;
    }
    const sequence = SEQUENCE.exec(this.rest);
    const pair = ALT_PAIR.exec(this.rest);
    const [taken = ESC] = sequence ?? pair ?? [];
    if (taken.endsWith(PASTE_START)) {
      this.pasted = [];
    } else if (sequence) {
      const [, alt, csi, ss3, final = ''] = sequence;
      strokes.push(...key(nameSequence(csi ?? `1;${ss3}`, final, alt ? ALT : 0)));
    } else {
      strokes.push(...key(pair ? nameCharacter(taken.charCodeAt(1), ALT) : 'Esc'));
    }
    this.inBurst = false;
    this.rest = this.rest.slice(taken.length);
    return true;
  }
}

function key(name: string | undefined): Keystroke[] {
  return name === undefined ? [] : [{ type: 'key', name }];
}

function typed(character: string): Keystroke[] {
  const code = character.charCodeAt(0);
  const isControl = code < 0x20 || (code >= 0x7f && code < 0xa0);
  return isControl ? key(nameCharacter(code)) : [{ type: 'text', text: character }];
}

function paste(text: string): Keystroke {
  return { type: 'paste', text: text.replace(/\r\n?/g, '\n') };
}

/** What the keymap knows a keystroke by. A paste has no name, so it can never match a binding. */
export function nameOf(stroke: Keystroke): string {
  if (stroke.type === 'paste') return '';
  if (stroke.type === 'key') return stroke.name;
  return stroke.text === ' ' ? 'Space' : stroke.text;
}

export function isInput(event: { type: string }): event is Input {
  return event.type === 'key' || event.type === 'text' || event.type === 'paste' || event.type === 'mouse';
}
