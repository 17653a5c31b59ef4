import { StringDecoder } from 'node:string_decoder';
import { ALT, keyOfCharacter, keyOfSequence, keyOfShortSequence, named, type Key } from './key-names.js';
import { readMouse, type MouseReport } from './mouse.js';

export type Keystroke = Key | { type: 'paste'; text: string };

export type Input = Keystroke | MouseReport;

const ESC = '\x1b';
const CTRL_C = '\x03';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const KEY_WAIT_MS = 50;
/** For the rest of what can only be a sequence, which a slow link may hold up. */
const SEQUENCE_WAIT_MS = 500;
const PASTE_WAIT_MS = 2000;

// A mouse report has only two endings, so another letter was typed after one that broke off.
const SEQUENCE = /^\x1b(\x1b?)(?:\[(?!<)([ -?]*)|O(\d*))([@-~])/;
const UNFINISHED_SEQUENCE = /^\x1b\x1b?(?:\[[ -?]{0,256}|O\d?)$/;
const BROKEN_SEQUENCE = /^\x1b\[(?:<[\d;]*[Mm]?|[ -?]*)/;
const ALT_PAIR = /^\x1b([\x08\r -\x7f])/;

// A terminal answers in control strings, which open as Alt with ], P, X, ^ or _ does.
const ANSWER_START = /^\x1b(?:\][\dLl]|P[\d>!$+=]|_G)/;
const WHOLE_STRING = /^\x1b[\]PX^_][^\x00-\x1f\x9c]*(?:[\x07\x9c]|\x1b\\)/;
const MAYBE_STRING = /^\x1b[\]PX^_][^\x00-\x1f\x9c]{0,256}\x1b?$/;
// The terminator of eight bits is no UTF-8, and so arrives as U+FFFD.
const REST_OF_STRING = /^[^\x00-\x1f\x9c\ufffd]*([\x07\x18\x1a\x9c\ufffd]|\x1b\\)?/;
const EIGHT_BIT_START = /^[\x90\x98\x9b\x9d-\x9f]/;
/** What nobody types, even where its start was given up on. */
const LATE_REPORT = /^\x1b(?:\[<\d+;\d+;\d+[Mm]|\]\d+;|P(?:>\||\d[$+]r))/;

const TEXT_RUN = /^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]+/;
// No hand types past a line break, or past a tab in mid-text, or this many characters, within one read.
const PASTED_RUN = /[\r\n][^\r\n]|\r\n|[^\t]\t+[^\t]/;
const MOST_TYPED = 256;
const ENCODED_KEY = /\x1b\[([\d:;]+)([u~])/g;
const LINE_BREAK = /\r\n?|[\v\f\x85\u2028\u2029]/g;
/** tmux with extended keys sends even a paste's control characters as keys. */
const PASTED_KEYS: Record<string, string> = {
  Enter: '\r',
  'Shift+Enter': '\r',
  'Ctrl+M': '\r',
  'Ctrl+J': '\n',
  Tab: '\t',
  'Ctrl+I': '\t',
};

/** Turns the terminal's bytes into keystrokes. It keeps no clock: the caller flushes it after `patience` of silence. */
export class Decoder {
  private readonly utf8 = new StringDecoder('utf8');
  private rest = '';
  private pasted: string[] | undefined;
  /** The latest part of a paste without markers, which may go on in the next read. */
  private burst: string | undefined;
  private isInAnswer = false;
  /** What the last flush gave up waiting on. */
  private givenUp = '';

  /** Milliseconds to wait for more input before `flush`; undefined when nothing is open. */
  get patience(): number | undefined {
    if (this.pasted) return PASTE_WAIT_MS;
    if (this.isInAnswer || /^\x1b\x1b?[[O]/.test(this.rest)) return SEQUENCE_WAIT_MS;
    return this.rest || this.burst ? KEY_WAIT_MS : undefined;
  }

  push(bytes: Buffer): Input[] {
    const text = this.utf8.write(bytes);
    // A paste whose end marker was lost must not swallow the one key that always works.
    const strokes: Input[] = this.pasted && text === CTRL_C ? this.flush() : [];
    if (text === '\r') this.burst = undefined;
    if (this.givenUp && text.length > 1 && LATE_REPORT.test(this.givenUp + text)) this.rest = this.givenUp;
    this.givenUp = '';
    this.rest += text;
    while (this.rest && this.take(strokes));
    return strokes;
  }

  flush(): Keystroke[] {
    const { rest, pasted, isInAnswer } = this;
    this.rest = '';
    this.pasted = this.burst = undefined;
    this.isInAnswer = false;
    if (pasted) return [paste(pasted.join('') + rest)];
    if (isInAnswer) return [];
    this.givenUp = rest;
    if (rest === ESC || rest === ESC + ESC) return named('Esc');
    if (!MAYBE_STRING.test(rest)) return [];
    return [...keyOfCharacter(rest.charCodeAt(1), ALT), ...typed(rest.slice(2))];
  }

  /** False when what is left needs more input. */
  private take(strokes: Input[]): boolean {
    if (this.pasted) return this.takePaste(this.pasted, strokes);
    if (this.isInAnswer) return this.skipAnswer();
    this.rest = this.rest.replace(EIGHT_BIT_START, (start) => ESC + String.fromCharCode(start.charCodeAt(0) - 0x40));
    if (this.rest.startsWith(ESC)) return this.takeEscape(strokes);
    const [run] = TEXT_RUN.exec(this.rest) ?? [];
    if (!run) this.burst = undefined;
    strokes.push(...(run ? this.strokesOf(run) : typed(this.rest.charAt(0))));
    this.rest = this.rest.slice(run?.length ?? 1);
    return true;
  }

  private strokesOf(run: string): Keystroke[] {
    const { burst } = this;
    if (!burst && !PASTED_RUN.test(run)) {
      if (run.length < MOST_TYPED) return typed(run);
      // One line and its Enter, as a script sends them.
      if (run.endsWith('\r')) return [paste(run.slice(0, -1)), ...typed('\r')];
    }
    this.burst = run;
    return [paste(burst?.endsWith('\r') ? run.replace(/^\n/, '') : run)];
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

  /** Any other control character ends it too, and is then read as the key or the sequence that it is. */
  private skipAnswer(): boolean {
    const [skipped = '', terminator] = REST_OF_STRING.exec(this.rest) ?? [];
    this.rest = this.rest.slice(skipped.length);
    this.isInAnswer = !terminator && (this.rest === '' || this.rest === ESC);
    return !this.isInAnswer;
  }

  private takeEscape(strokes: Input[]): boolean {
    const { rest } = this;
    if (ANSWER_START.test(rest) || WHOLE_STRING.test(rest)) {
      this.rest = rest.slice(2);
      return (this.isInAnswer = true);
    }
    const mouse = readMouse(rest);
    const isOpen = rest === ESC || rest === ESC + ESC || UNFINISHED_SEQUENCE.test(rest) || MAYBE_STRING.test(rest);
    if (mouse === 'unfinished' || isOpen) return false;
    const { length, reports } = mouse ?? keysAtStart(rest);
    if (rest.slice(0, length).endsWith(PASTE_START)) this.pasted = [];
    // The colours of pasted text do not end the paste.
    if (reports.length > 0 || this.pasted) this.burst = undefined;
    strokes.push(...reports);
    this.rest = rest.slice(length);
    return true;
  }
}

/** For input that starts with Esc, and needs no more to be understood. */
function keysAtStart(input: string): { length: number; reports: Key[] } {
  const [sequence, alt, csi, ss3 = '', final = ''] = SEQUENCE.exec(input) ?? BROKEN_SEQUENCE.exec(input) ?? [];
  if (sequence) {
    const modifiers = alt ? ALT : 0;
    const keys = csi === undefined ? keyOfShortSequence(ss3, final, modifiers) : keyOfSequence(csi, final, modifiers);
    return { length: sequence.length, reports: keys };
  }
  if (ALT_PAIR.test(input)) return { length: 2, reports: keyOfCharacter(input.charCodeAt(1), ALT) };
  return { length: 1, reports: named('Esc') };
}

function typed(text: string): Key[] {
  return Array.from(text).flatMap((character) => keyOfCharacter(character.codePointAt(0) ?? 0));
}

function paste(text: string): Keystroke {
  const decoded = text.replace(ENCODED_KEY, (sequence, parameters: string, final: string) => {
    const [key] = keyOfSequence(parameters, final);
    return (key?.type === 'text' ? key.text : PASTED_KEYS[key?.name ?? '']) ?? sequence;
  });
  return { type: 'paste', text: decoded.replace(LINE_BREAK, '\n') };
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
