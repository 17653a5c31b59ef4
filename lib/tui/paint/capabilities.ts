// What the terminal can show, judged from the environment. Asking the terminal would delay the first frame.
import type { ColorDepth } from './palette.js';

export interface Capabilities {
  colors: ColorDepth;
  unicode: boolean;
}

function colorDepth({ NO_COLOR, COLORTERM = '', TERM = '' }: NodeJS.ProcessEnv): ColorDepth {
  if (NO_COLOR || /^(?:dumb|vt\d+)$|-m(?:ono)?$/.test(TERM)) return 0;
  if (/^(?:truecolor|24bit)$/i.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|^foot/.test(TERM)) {
    return 16_777_216;
  }
  return TERM.includes('256') ? 256 : 16;
}

/** Containers and SSH often set no locale at all, on terminals that do speak UTF-8. */
function isUnicode({ LC_ALL, LC_CTYPE, LANG, TERM = '' }: NodeJS.ProcessEnv): boolean {
  const locale = [LC_ALL, LC_CTYPE, LANG].find(Boolean);
  return locale ? /utf-?8/i.test(locale) : !/^(?:vt\d+|ansi|dumb)$/.test(TERM);
}

export function capabilitiesOf(env: NodeJS.ProcessEnv): Capabilities {
  return { colors: colorDepth(env), unicode: isUnicode(env) };
}
