// Turns keystrokes back into the bytes of a plain xterm, whatever the user's own terminal sent for them.
import type { Keystroke } from './decoder.js';
import { F_KEY_NUMBERS } from './key-names.js';

const ESC = '\x1b';
const CHARACTERS: Record<string, string> = { Enter: '\r', Tab: '\t', Esc: ESC, Backspace: '\x7f' };
const LETTERS: Record<string, string> = { Up: 'A', Down: 'B', Right: 'C', Left: 'D', Home: 'H', End: 'F' };
const NUMBERS: Record<string, number> = {
  Delete: 3,
  PgUp: 5,
  PgDn: 6,
  ...Object.fromEntries(F_KEY_NUMBERS.map((number, index) => [`F${index + 1}`, number])),
};

function encodeKey(name: string): string {
  if (name === 'Shift+Tab') return `${ESC}[Z`;
  const [, ctrl, alt, shift, key = ''] = /^(Ctrl\+)?(Alt\+)?(Shift\+)?(.+)$/.exec(name) ?? [];
  const modifiers = (shift ? 1 : 0) + (alt ? 2 : 0) + (ctrl ? 4 : 0);
  const parameter = modifiers > 0 ? `;${modifiers + 1}` : '';
  if (key in LETTERS) return `${ESC}[${parameter && `1${parameter}`}${LETTERS[key]}`;
  if (key in NUMBERS) return `${ESC}[${NUMBERS[key]}${parameter}~`;
  const isControl = ctrl && /^[ @-_]$/.test(key);
  const character = isControl ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : shift ? key : key.toLowerCase();
  return (alt ? ESC : '') + (CHARACTERS[key] ?? character);
}

export function encode(stroke: Keystroke): string {
  return stroke.type === 'key' ? encodeKey(stroke.name) : stroke.text.replaceAll('\n', '\r');
}
