// Names the keys that terminals send as control characters and escape sequences.

const BY_CODE: Record<number, string> = {
  8: 'Backspace',
  9: 'Tab',
  13: 'Enter',
  27: 'Esc',
  127: 'Backspace',
  // The keypad, in kitty's keyboard protocol.
  57417: 'Left',
  57418: 'Right',
  57419: 'Up',
  57420: 'Down',
  57421: 'PgUp',
  57422: 'PgDn',
  57423: 'Home',
  57424: 'End',
  57426: 'Delete',
};
const BY_LETTER: Record<string, string> = {
  A: 'Up',
  B: 'Down',
  C: 'Right',
  D: 'Left',
  H: 'Home',
  F: 'End',
  P: 'F1',
  Q: 'F2',
  R: 'F3',
  S: 'F4',
};
export const F_KEY_NUMBERS = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
const BY_NUMBER: Record<number, string> = {
  1: 'Home',
  3: 'Delete',
  4: 'End',
  5: 'PgUp',
  6: 'PgDn',
  7: 'Home',
  8: 'End',
  ...Object.fromEntries(F_KEY_NUMBERS.map((number, index) => [number, `F${index + 1}`])),
};

/** The terminal's reports of focus come as keys do. */
export const FOCUS_IN = 'FocusIn';
export const FOCUS_OUT = 'FocusOut';

const SHIFT = 1;
export const ALT = 2;
const CTRL = 4;
/** Super, Hyper and Meta. */
const OTHERS = 8 | 16 | 32;
const CAPS_LOCK = 64;
const MODIFY_OTHER_KEYS = 27;
const RELEASE = 3;
// Kitty numbers the keys that have no character of their own from a private range.
const PRIVATE = { first: 0xe000, last: 0xf8ff, keypad: 57399 };
const KEYPAD = '0123456789./*-+\r=,';

function withModifiers(name: string | undefined, modifiers: number): string | undefined {
  if (name === undefined || modifiers & OTHERS) return undefined;
  const prefix = (bit: number, word: string) => (modifiers & bit ? `${word}+` : '');
  return prefix(CTRL, 'Ctrl') + prefix(ALT, 'Alt') + prefix(SHIFT, 'Shift') + name;
}

export function nameCharacter(code: number, modifiers = 0): string | undefined {
  if (code in BY_CODE) return withModifiers(BY_CODE[code], modifiers);
  if (code < 0x20) return withModifiers(String.fromCharCode(code + 0x40), modifiers | CTRL);
  if (code < 0x7f && modifiers & (CTRL | ALT)) return withModifiers(String.fromCharCode(code).toUpperCase(), modifiers);
  return undefined;
}

/** A key by its name, or the character that it types. */
export type Key = { type: 'key'; name: string } | { type: 'text'; text: string };

export function named(name: string | undefined): Key[] {
  return name === undefined ? [] : [{ type: 'key', name }];
}

export function keyOfCharacter(code: number, modifiers = 0): Key[] {
  const isControl = code < 0x20 || (code >= 0x7f && code < 0xa0);
  if (isControl || modifiers & (CTRL | ALT | OTHERS)) return named(nameCharacter(code, modifiers));
  return code <= 0x10ffff ? [{ type: 'text', text: String.fromCodePoint(code) }] : [];
}

/** A symbol is named as it is printed, so the Shift that it took is no modifier. */
function keyOfShifted(code: number, modifiers: number): Key[] {
  const isSymbol = code > 0x20 && code < 0x7f && !/[a-z]/i.test(String.fromCharCode(code));
  return keyOfCharacter(code, isSymbol ? modifiers & ~SHIFT : modifiers);
}

function isLatin(code: number): boolean {
  return code < 0x370 || (code >= 0x1e00 && code <= 0x1eff);
}

/** `base` is the key in the same place on a US keyboard, and `text` what the terminal says that the key types. */
function kittyKey([code = 0, shifted, base]: number[], modifiers: number, text: number[]): Key[] {
  if (code >= PRIVATE.first && code <= PRIVATE.last) {
    const onKeypad = KEYPAD.codePointAt(code - PRIVATE.keypad);
    return onKeypad ? keyOfCharacter(onKeypad, modifiers) : named(nameCharacter(code, modifiers));
  }
  if (modifiers & (CTRL | ALT | OTHERS)) {
    if (base && !isLatin(code)) return keyOfCharacter(base, modifiers);
    return shifted ? keyOfShifted(shifted, modifiers) : keyOfCharacter(code, modifiers);
  }
  const keys = (text[0] ? text : [shifted || code]).flatMap((each) => keyOfCharacter(each, modifiers));
  const isCapital = !text[0] && !shifted && modifiers & (SHIFT | CAPS_LOCK);
  return keys.map((key) => (isCapital && key.type === 'text' ? { ...key, text: key.text.toUpperCase() } : key));
}

/** For a sequence that starts with `ESC [`. Nothing for one that is no key of ours, such as a terminal's answer. */
export function keyOfSequence(parameters: string, final: string, extraModifiers = 0): Key[] {
  const [first = [], second = [], third = []] = parameters.split(';').map((field) => field.split(':').map(Number));
  const modifiers = ((second[0] || 1) - 1) | extraModifiers;
  const [code = 0] = first;
  if (/[^\d:;]/.test(parameters) || second[1] === RELEASE) return [];
  if (parameters === '' && (final === 'I' || final === 'O')) return named(final === 'I' ? FOCUS_IN : FOCUS_OUT);
  if (final === 'u') return kittyKey(first, modifiers, third);
  if (final === '~' && code === MODIFY_OTHER_KEYS) return keyOfShifted(third[0] ?? 0, modifiers);
  if (final === '~') return named(withModifiers(BY_NUMBER[code], modifiers));
  // A report of the cursor's place ends as F3 does.
  if (code > 1) return [];
  return named(final === 'Z' ? 'Shift+Tab' : withModifiers(BY_LETTER[final], modifiers));
}

/** For a sequence that starts with `ESC O`. The keypad sends these if an earlier program left it in application mode. */
export function keyOfShortSequence(parameter: string, final: string, extraModifiers: number): Key[] {
  if (/[j-yM]/.test(final)) return keyOfCharacter(final.charCodeAt(0) - 0x40, extraModifiers);
  return keyOfSequence(`1;${parameter}`, final, extraModifiers);
}

const NAMED = [...Object.values(BY_CODE), ...Object.values(BY_LETTER), ...Object.values(BY_NUMBER), 'Space'];
const SPELLINGS: Record<string, string> = { escape: 'Esc', return: 'Enter', pageup: 'PgUp', pagedown: 'PgDn' };
// Terminals send these as Backspace, Tab, Enter and Esc.
const AMBIGUOUS = /^Ctrl\+[HIM[]$/;

/** A key as people write it, under the name that the decoder gives it. Undefined if it gives none such. */
export function parseKeyName(written: string): string | undefined {
  const [, prefix = '', base = ''] = /^((?:(?:ctrl|alt|shift)\+)*)(.+)$/i.exec(written) ?? [];
  const bit = (word: string, value: number) => (prefix.toLowerCase().includes(word) ? value : 0);
  const modifiers = bit('ctrl', CTRL) | bit('alt', ALT) | bit('shift', SHIFT);
  const known = NAMED.find(
    (name) => name === SPELLINGS[base.toLowerCase()] || name.toLowerCase() === base.toLowerCase(),
  );
  if (known) return known === 'Space' && modifiers ? undefined : withModifiers(known, modifiers);
  if (!/^[^\p{C}\p{Z}]$/u.test(base)) return undefined;
  const name = modifiers ? nameCharacter(base.charCodeAt(0), modifiers) : base;
  return name && AMBIGUOUS.test(name) ? undefined : name;
}
