// Finds the secrets that any text gives away by their form. Every pattern takes time in proportion to the text.
import { findByName } from './by-name.js';
import { PASSWORD_IN_ADDRESS, TOKENS } from './forms.js';
import { type Found, lineByLine } from './found.js';
import { findPrivateKeys } from './private-keys.js';
import { isPlainWord, isStandIn, looksRandom } from './values.js';

export function findByForm(text: string): Found[] {
  return [findTokens, findWrappedTokens, findPrivateKeys, findInAddresses, findInHeaders, findByName].flatMap((find) =>
    find(text),
  );
}

/** Less what a person may have made up, such as the password of an example. */
export function findUnmistakable(text: string): Found[] {
  const named = [findInAddresses, findInHeaders, findByName].flatMap((find) => find(text));
  const random = named.filter(({ start, end }) => looksRandom(text.slice(start, end)));
  return [...findTokens(text), ...findPrivateKeys(text), ...random];
}

const ANY_TOKEN = new RegExp(TOKENS.map(({ source }) => source).join('|'), 'g');
/** The name of a style or a package, such as sk-folding-cube-delay. */
const HYPHENATED_NAME = /^(?:sk|rk|hf|xai|gsk)-[a-z]{1,14}\d{0,2}(?:[-_]{1,2}[a-z]{1,14}\d{0,2}){1,8}$/;

function findTokens(text: string): Found[] {
  // An escape before a token is no part of a longer word.
  const plain = text.replace(/\\[nrt]|%[\dA-F]{2}/g, (escape) => ' '.repeat(escape.length));
  return [...plain.matchAll(ANY_TOKEN)].flatMap(({ 0: token, index }) => {
    const isName = HYPHENATED_NAME.test(token) && !/key|secret|token|live|test|proj|ant/.test(token);
    const isExample = token.endsWith('EXAMPLE') || (isStandIn(token) && !looksRandom(token));
    return isName || isExample ? [] : { start: index, end: index + token.length };
  });
}

const WRAPPED_RUN = /(?<![\w.-])[\w.-]{1,300}(?:\r?\n[\w.-]{1,300}){1,40}/g;

/** A token that a program has folded at the edge of the terminal. */
function findWrappedTokens(text: string): Found[] {
  return [...text.matchAll(WRAPPED_RUN)].flatMap(({ 0: run, index }) => {
    const lines = lineByLine(text, index, index + run.length);
    const whole = run.replace(/\s/g, '');
    return findTokens(whole).flatMap(({ start, end }) => {
      const pieces: Found[] = [];
      let offset = 0;
      for (const line of lines) {
        const [from, to] = [Math.max(start, offset), Math.min(end, offset + line.end - line.start)];
        // What comes after a whole token may as well be the next line's first word.
        const mayBeWhole = from > start && findTokens(whole.slice(start, from)).length > 0;
        if (from < to && mayBeWhole && !looksRandom(whole.slice(from, to))) break;
        if (from < to) pieces.push({ start: line.start + from - offset, end: line.start + to - offset });
        offset += line.end - line.start;
      }
      return pieces.length > 1 && looksRandom(whole.slice(start, end)) ? pieces : [];
    });
  });
}

/** Every password in an address, plain or not. */
export function passwordsInAddresses(text: string): Found[] {
  return [...text.matchAll(PASSWORD_IN_ADDRESS)].map(({ 0: whole, 1: before = '', index }) => ({
    start: index + before.length,
    end: index + whole.length,
  }));
}

const TOKEN_AS_USER = /(?<=:\/\/)[\w-]{16,300}(?=(?::x-oauth-basic|:)?@)/g;

function findInAddresses(text: string): Found[] {
  if (!text.includes('://')) return [];
  const passwords = passwordsInAddresses(text).filter(({ start, end }) => {
    const password = text.slice(start, end);
    // In ["http://host:80","a@b"] the address ends long before the @.
    const isCode = /["'`<>\\{}]/.test(password) || /^\d+[?#,;)\]]/.test(password);
    return password.length >= 4 && !isCode && !isPlainWord(password) && !isStandIn(password);
  });
  return [...passwords, ...randomAmong(text.matchAll(TOKEN_AS_USER))];
}

const IN_HEADERS = [
  /\b(?:Bearer|Basic|basic|(?<=[Aa]uthorization: )[Tt]oken) ([\w.~+/-]{16,}={0,2})/g,
  /[Cc]ookie: [\w.-]{1,64}=([\w.%+/-]{16,})/g,
  // What curl makes a header of, and a signed address.
  / (?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"']{10,})/g,
  /[?&](?:sig|(?:X-(?:Amz|Goog)-)?Signature)=([\w%+/-]{24,})/g,
];
const findInHeaders = (text: string) => IN_HEADERS.flatMap((pattern) => randomAmong(text.matchAll(pattern)));

function randomAmong(matches: Iterable<RegExpExecArray>): Found[] {
  return [...matches].flatMap(({ 0: whole, 1: value = whole, index }) =>
    looksRandom(value) ? { start: index + whole.length - value.length, end: index + whole.length } : [],
  );
}
