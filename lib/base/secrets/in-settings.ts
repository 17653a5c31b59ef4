// Finds the secrets in settings by where they stand: under a name, after a flag, in an address.
import { passwordsInAddresses } from './by-form.js';
import type { Found } from './found.js';
import { isSecretField, isSecretVariable, namesACredential, namesASetting } from './names.js';
import { isPath, isStandIn, looksRandom } from './values.js';

export interface SettingPlace {
  /** The keys that lead to the value. A list adds none. */
  names: string[];
  /** In a list, the entry before. */
  before?: unknown;
}

export interface SettingSecret extends Found {
  /** Nothing but its look speaks for it, so it may as well be an id. */
  isGuess?: boolean;
}

/** Sections in which the user chooses the names of variables or headers. */
export const VARIABLES_SECTION = /(^|[._])(env|headers)$/i;
const PROSE = /^(personalities|system_prompt|description)$/;
const COMMAND = /(^|_)(args|command|cmd)$/;
/** It stands for a value that is elsewhere. */
const REFERENCE = /\$[{(]|^(?:\w+ )?\$[A-Z_][A-Z\d_]*$|\[redacted/;
const SWITCH = /^(true|false|yes|no|on|off)$/i;
const SCHEME = /^(?:Bearer|Basic|Token) /i;
const FLAG = /^--?([A-Za-z][\w-]*)$/;
const ADDRESS = /\b[a-z][\w+.-]{0,40}:\/\/[^\s"']+/gi;
const VALUE = String.raw`(?:"([^"]*)"|'([^']*)'|((?:(?:Bearer|Basic|Token) )?[^\s"';&,}]+))`;
/** `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X` and JSON's way. */
const NAMED = new RegExp(
  String.raw`(?<![\w./:@-])(?:--?([\w-]{1,64}) +(?!-)|-{0,2}([\w-]{1,64})["']?(?:=|: ?))(?=${VALUE})`,
  'dg',
);
/** `-u NAME:PASSWORD`, and a database's address as Go writes it. */
const LOGIN =
  /(?<=(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]{1,100}:)(?!\d+(?!\S))[^\s"']+|(?<=\w:)[^\s:]{1,200}(?=@(?:tcp|unix)\()/g;
/** `-p` mostly takes a port, a path or a package. Database clients and sshpass take a password. */
const AFTER_P = /(?<=(?:^|\s)-p ?["']?)[^\s"']{4,200}/g;
const TAKES_PASSWORD = /\b(?:mysql\w*|mariadb[\w-]*|mongo\w*|sshpass)\b[^;|&\n]*$/;
const HEADER_FLAG = /(?:^|\s)(?:-H|--headers?)[ =]["']?$/;
const WORD = /(?<![^\s"'=])[\w+/-]{20,}={0,2}(?![^\s"'])/g;

export function findInSetting(value: string, { names, before }: SettingPlace): SettingSecret[] {
  if (names.some((name) => PROSE.test(name))) return [];
  const [name = '', section = ''] = names.toReversed();
  const isVariable = VARIABLES_SECTION.test(section);
  const isCommand = COMMAND.test(name);
  const flag = isCommand && typeof before === 'string' ? FLAG.exec(before)?.[1] : undefined;
  const label = flag ?? name;
  const isSecret = flag
    ? !value.startsWith('-') && isSecretFlag(flag)
    : (isVariable ? isSecretVariable : isSecretField)(name);
  if (isSecret && isFilledIn(label, value)) return [{ start: 0, end: value.length }];
  if (!isCommand && !isVariable && !VARIABLES_SECTION.test(name)) return findInAddresses(value);
  const guesses = namesASetting(label) && label !== name ? [] : findRandomWords(value);
  const lead = flag ? `${String(before)} ` : '';
  const isOrdinary = isVariable && namesASetting(name);
  return [
    ...findInAddresses(value),
    ...findNamed(value, name === 'args', lead),
    ...findLogins(value, lead),
    ...findAfterP(value, lead),
    ...(isOrdinary ? [] : guesses),
  ];
}

/** Gives every text in the settings to `change`, and returns them with what that made of each. */
export function mapSettings(
  value: unknown,
  place: SettingPlace,
  change: (text: string, place: SettingPlace) => string,
): unknown {
  const { names } = place;
  if (typeof value === 'string') return change(value, place);
  if (typeof value === 'number')
    return change(String(value), place) === String(value) ? value : change(String(value), place);
  if (Array.isArray(value))
    return value.map((entry, at) => mapSettings(entry, { names, before: value[at - 1] }, change));
  if (typeof value !== 'object' || !value) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, mapSettings(inner, { names: [...names, name] }, change)]),
  );
}

/** The value without the `Bearer` before it. */
export const withoutScheme = (value: string) => value.replace(SCHEME, '');

const isSecretFlag = (flag: string) =>
  !/^(no|skip|disable|use|allow|with)-/.test(flag) &&
  (/^key$/i.test(flag) || namesACredential(flag)) &&
  flag !== 'auth';

function isFilledIn(name: string, value: string): boolean {
  if (!value || REFERENCE.test(value) || SWITCH.test(value) || isPath(value) || name === 'client_key') return false;
  if (namesASetting(name) && !looksRandom(value)) return false;
  // A password may be all digits, or a stock word. A count of tokens is none, nor is the key that a local server ignores.
  if (/tokens$/i.test(name) && /^[\d_.]+$/.test(value)) return false;
  return !(/^api_?key$/.test(name) && isStandIn(value) && !/\d/.test(value));
}

/** One of a program's arguments may be a single `NAME=value`, spaces and all. */
function findNamed(text: string, isOneWord: boolean, before: string): Found[] {
  return [...text.matchAll(NAMED)].flatMap(({ 0: lead, 1: flag, 2: name = flag ?? '', index, indices }) => {
    const [start = 0, wordEnd = 0] = indices?.slice(3).find(Boolean) ?? [];
    const end = isOneWord && index === 0 && !flag && start === lead.length ? text.length : wordEnd;
    const isHeader = HEADER_FLAG.test(before + text.slice(Math.max(0, index - 12), index));
    const isSecret = isSecretFlag(name) || ((isHeader || !/[a-z]/.test(name)) && isSecretVariable(name));
    return isSecret && isFilledIn(name, text.slice(start, end)) ? { start, end } : [];
  });
}

function findLogins(text: string, lead: string): Found[] {
  return [...(lead + text).matchAll(LOGIN)].flatMap(({ 0: password, index }) =>
    REFERENCE.test(password) ? [] : { start: index - lead.length, end: index - lead.length + password.length },
  );
}

function findAfterP(text: string, lead: string): SettingSecret[] {
  const line = lead + text;
  return [...line.matchAll(AFTER_P)].flatMap(({ 0: value, index }) => {
    const before = line.slice(Math.max(0, index - 200), index);
    // With a space, these clients ask for the password, and the next word names a database.
    const isSure = TAKES_PASSWORD.test(before) && (!before.endsWith(' ') || /sshpass|mongo/.test(before));
    const start = index - lead.length;
    const isSecret = start >= 0 && isFilledIn('password', value) && (isSure || looksRandom(value));
    return isSecret && !/^[\d.]+:\d/.test(value) ? { start, end: start + value.length, isGuess: !isSure } : [];
  });
}

function findRandomWords(text: string): SettingSecret[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) =>
    looksRandom(word) && !/^[/-]/.test(word) ? { start: index, end: index + word.length, isGuess: true } : [],
  );
}

function findInAddresses(text: string): SettingSecret[] {
  return [...text.matchAll(ADDRESS)].flatMap(({ 0: address, index }) => {
    const parameters = [...address.matchAll(/[?&;#]([\w.-]+)=([^&;#]+)/g)].flatMap(
      ({ 0: whole, 1: name = '', 2: value = '', index: at }) =>
        (isSecretVariable(name) || /^(sig|signature|code|pwd)$/i.test(name)) && isFilledIn(name, value)
          ? { start: at + whole.length - value.length, end: at + whole.length }
          : [],
    );
    const random = [...address.matchAll(/(?<=[/=])[\w%+-]{16,}={0,2}(?=$|[/?&#@]|:[^/]*@)/g)].flatMap(
      ({ 0: part, index: at }) => (looksRandom(part) ? { start: at, end: at + part.length, isGuess: true } : []),
    );
    return [...passwordsInAddresses(address), ...parameters, ...random]
      .filter(({ start, end }) => !REFERENCE.test(address.slice(start, end)))
      .map((found) => ({ ...found, start: index + found.start, end: index + found.end }));
  });
}
