// Finds the values that the name before them gives away as secrets, in code, settings and commands.
import type { Found } from './found.js';
import { isSecretVariable, namesACredential, namesASetting } from './names.js';
import { isDistinct, isPath, isStandIn, isWords, looksRandom, spellsNoName } from './values.js';

const QUOTE = String.raw`(?:\\?["'])`;
const SIGNS = [
  // const key: string = "…"
  String.raw`: &?\w{1,9} = ${QUOTE}`,
  String.raw`${QUOTE}?\]?[ \t]{0,20}(?::=|=>|[=:])[ \t]{0,3}${QUOTE}?`,
  // define("KEY", "…")
  String.raw`${QUOTE}, ?${QUOTE}`,
  // An element's text, or the value of a pair in XML or YAML.
  String.raw`>|${QUOTE}?\s{1,40}value(?:=|: )${QUOTE}?`,
  // In prose any word may follow "token", so a space counts only after a flag or a variable.
  String.raw`(?<=--[\w-]{3,40}|[A-Z]{3}|requirepass) ${QUOTE}?`,
];
const NAME = new RegExp(
  String.raw`(?:(?<![\w\\-])|(?<=\\[nrt]))-{0,2}([A-Za-z_][\w-]{1,63})(?![\w-])(?=(${SIGNS.join('|')})\S{6})`,
  'g',
);
const LITERAL = /[\w+/.~!@#$%^*-]{10,2000}={0,2}(?![\w(=[])/y;
/** Where its end is plain to see, a value may hold any sign. */
const ENCLOSED = /(?<=["'])[^\s"'\\]{8,2000}(?=\\?["'])|(?<=: |= ?)[^\s"'\\()[\]{},;]{8,200}(?=\r?\n|$)/y;
const VARIABLE = /^[A-Z][A-Z\d_]+$/;
/** All up to the closing quote, or a word after which the line ends or a command goes on. */
const VARIABLES_VALUE =
  /(?<=")[^"\n]{6,2000}(?="(?:\s|;|\\n|$))|(?<=')[^'\n]{6,2000}(?='(?:\s|;|\\n|$))|(?<==)[^\s"'`\\]{6,2000}(?=\s|\\n|$)/y;

/** In a shell's or a .env file's way of writing any value counts, and elsewhere one that is unlike code. */
export function findByName(text: string): Found[] {
  const found: Found[] = [];
  let judgedUpTo = 0;
  for (const { 0: whole, 1: name = '', 2: sign = '', index } of text.matchAll(NAME)) {
    const start = index + whole.length + sign.length;
    if (start < judgedUpTo) continue;
    const valueAt = (pattern: RegExp) => ((pattern.lastIndex = start), pattern.exec(text)?.[0] ?? '');
    const variable = VARIABLE.test(name) && /^=["']?$/.test(sign) ? valueAt(VARIABLES_VALUE) : '';
    if (variable) judgedUpTo = start + Math.min(variable.length, 64);
    const literals = /key|token|secret|pass|pw|auth|cred/i.test(name) ? [valueAt(ENCLOSED), valueAt(LITERAL)] : [];
    // A parameter or a flag takes no name of code, any more than quotes do.
    const isData = /["']$/.test(sign) || (sign === '=' && /[;&?-]/.test(text.charAt(start - name.length - 2)));
    const value = isSecretOfVariable(name, variable)
      ? variable
      : literals.find((literal) => isSecretLiteral(name, literal, isData));
    if (value) found.push({ start, end: (judgedUpTo = start + value.length) });
  }
  return found;
}

function isSecretOfVariable(name: string, value: string): boolean {
  if (!value || namesASetting(name) || value.includes('://') || !isDistinct(value)) return false;
  // A call, an item of a list, another variable.
  if (/^[\w.]+[([].*[)\],]$|[,;]$|^[\w.]+\)[):]*$|^[A-Z]+(?:_[A-Z]+)+$|^[a-z]+(?:\.[A-Za-z_]+)+$/.test(value))
    return false;
  if (isSecretVariable(name)) return !(value.includes(' ') && isWords(value));
  return value.length >= 20 && /^(?=.*[a-z])(?=.*[A-Z])[\w+/-]+={0,2}$/.test(value) && looksRandom(value);
}

function isSecretLiteral(name: string, value: string, isData: boolean): boolean {
  if (!value || !namesACredential(name)) return false;
  if (isData && isJumbleWithSigns(value)) return true;
  if (isStandIn(value) || isPath(value)) return false;
  // An address, or the first of several parameters, whose parts are judged by themselves.
  if (/:\/\/|^[^=]+[&;]\w{1,20}=[^=&;]*$/.test(value) && !/[!#^*]/.test(value)) return false;
  const isPassword = /pass|pw/i.test(name);
  if (isPassword && (isChosenPassword(value, isData) || isMadePassword(value))) return true;
  const mayBeAName = !isData && !/\d|^[^.]{24,}$/.test(value);
  return value.length >= (isPassword ? 10 : 16) && !mayBeAName && looksRandom(value);
}

/** As password rules make people choose them. Those in tests and examples mostly say what they are. */
function isChosenPassword(value: string, isData: boolean): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value));
  return isMixed && (isData || /[!@#%^&*]/.test(value)) && !/p[a@]ss|secret|test|sample|dummy|fake/i.test(value);
}

/** As a password manager makes a short one, which need have no digit. A variable's name would say what it holds. */
const isMadePassword = (value: string) =>
  /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d!@#%^&*]{8,40}$/.test(value) && !/pass|pwd/i.test(value) && spellsNoName(value);

/** As a framework makes its signing key. Chance may begin it as a variable or a call begins. */
function isJumbleWithSigns(value: string): boolean {
  const signs = new Set(value.match(/[!@#$%^&*+=]/g));
  return value.length >= 32 && signs.size >= 3 && /\d/.test(value) && !/[{}/]/.test(value);
}
