// Names the keys that terminals send as control characters and escape sequences.

const BY_CODE: Record<number, string> = {
  8: 'Backspace',
  9: 'Tab',
  13: 'Enter',
  27: 'Esc',
  127: 'Backspace',
  // The keypad, in kitty's keyboard protocol.
  57414: 'Enter',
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
const SUPER = 8;
const MODIFY_OTHER_KEYS = 27;

function withModifiers(name: string | undefined, modifiers: number): string | undefined {
  if (name === undefined || modifiers & SUPER) return undefined;
  const prefix = (bit: number, word: string) => (modifiers & bit ? `${word}+` : '');
  return prefix(CTRL, 'Ctrl') + prefix(ALT, 'Alt') + prefix(SHIFT, 'Shift') + name;
}

export function nameCharacter(code: number, modifiers = 0): string | undefined {
  if (code in BY_CODE) return withModifiers(BY_CODE[code], modifiers);
  if (code < 0x20) return withModifiers(String.fromCharCode(code + 0x40), modifiers | CTRL);
  if (code < 0x7f && modifiers & (CTRL | ALT)) return withModifiers(String.fromCharCode(code).toUpperCase(), modifiers);
  return undefined;
}

/** For CSI and SS3 sequences. Undefined for any that is no key of ours. */
export function nameSequence(parameters: string, final: string, extraModifiers: number): string | undefined {
  const [first = [], second = [], third = []] = parameters.split(';').map((field) => field.split(':').map(Number));
  const modifiers = ((second[0] || 1) - 1) | extraModifiers;
  const [code = 0, , codeOnLatinLayout] = first;
  if (parameters === '' && (final === 'I' || final === 'O')) return final === 'I' ? FOCUS_IN : FOCUS_OUT;
  if (final === 'Z') return 'Shift+Tab';
  if (final === 'u') return nameCharacter(codeOnLatinLayout ?? code, modifiers);
  if (final === '~' && code === MODIFY_OTHER_KEYS) return nameCharacter(third[0] ?? 0, modifiers);
  return withModifiers(final === '~' ? BY_NUMBER[code] : BY_LETTER[final], modifiers);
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
  const named = NAMED.find(
    (name) => name === SPELLINGS[base.toLowerCase()] || name.toLowerCase() === base.toLowerCase(),
  );
  if (named) return named === 'Space' && modifiers ? undefined : withModifiers(named, modifiers);
  if (!/^[^\p{C}\p{Z}]$/u.test(base)) return undefined;
  const name = modifiers ? nameCharacter(base.charCodeAt(0), modifiers) : base;
  return name && AMBIGUOUS.test(name) ? undefined : name;
}
