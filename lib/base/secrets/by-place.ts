// Finds the secrets in a line of a file of credentials, where far less is needed to tell one.
import { findByForm, passwordsInAddresses } from './by-form.js';
import { isVariablesName } from './files.js';
import type { Found } from './found.js';
import { isSecretField, isSecretVariable, namesASetting } from './names.js';
import { isDistinct, isPath, isPlainWord, isStandIn, isWords, looksRandom } from './values.js';

export interface Credential extends Found {
  name?: string;
  /** For a value that could as well be a word of other text: where the words begin that mark it as this secret. */
  markedFrom?: number;
}

const LONGEST_LINE = 20_000;
const QUOTED = String.raw`"((?:[^"\\]|\\.){0,9000})"|'([^']{0,9000})'`;
const VARIABLE = new RegExp(
  String.raw`^([\s#]{0,40}(?:export\s{1,9})?)([\w.-]{1,100})\s{0,40}[=:]\s{0,40}(?:${QUOTED}|(.*))`,
  'd',
);
const SETTING = new RegExp(
  String.raw`(?<![\w-])([\w-]{1,100})["']?\s{0,40}[=:]\s{0,40}(?=${QUOTED}|([^\s"'{[|>]\S{0,9000}))`,
  'gd',
);
/** Formats that do not write NAME=value. The group is the secret. */
const POSITIONAL: Record<string, RegExp> = {
  '.netrc': /\bpassword\s{1,40}(\S+)/dg,
  '.pgpass': /^(?:[^:]*:){4}(.+)/dg,
};
const ALONE = /^\s{0,40}([\w+/.=-]{16,})["']?\s{0,40}$/dg;

export function findInCredentialLine(whole: string, fileName: string): Credential[] {
  const line = whole.slice(0, LONGEST_LINE).trimEnd();
  const inAddresses = passwordsInAddresses(line).flatMap(({ start, end }) => marked(line, start, end, start - 1));
  const positional = [...line.matchAll(POSITIONAL[fileName] ?? /(?!)/dg)].flatMap(({ index, indices }) =>
    marked(line, ...(indices?.[1] ?? [0, 0]), index),
  );
  // A file that is one token, or the next line of a long value. In a .pem file that may be a certificate's.
  const alone = [...line.matchAll(ALONE)].flatMap(({ 1: word = '', indices }) =>
    looksRandom(word) && !/=[^=]/.test(word) && !/\.pem$/i.test(fileName)
      ? marked(line, ...(indices?.[1] ?? [0, 0]), 0)
      : [],
  );
  const assigned = isVariablesName(fileName) ? findVariable(line) : findSettings(line);
  return [...assigned, ...inAddresses, ...positional, ...alone];
}

/** The same for a variable of the environment. Offsets are into `NAME=value`. */
export function findInVariable(name: string, value: string): Credential[] {
  const line = `${name}=${value}`;
  const inAddresses = passwordsInAddresses(line).flatMap(({ start, end }) => marked(line, start, end, start - 1));
  const own = isSecretVariable(name) ? judged(line, name, 0, name.length + 1, line.length, true) : [];
  return [...own, ...inAddresses].map((found) => ({ ...found, name }));
}

function findVariable(line: string): Credential[] {
  const match = VARIABLE.exec(line);
  const [start, end] = match?.indices?.slice(3).find(Boolean) ?? [];
  if (!match || start === undefined) return [];
  const [, lead = '', name = '', , , bare] = match;
  // A comment such as "# Note: see the wiki" sets nothing.
  if (lead.includes('#') && !line.startsWith('=', lead.length + name.length)) return [];
  const length = bare?.split(/\s#/, 1)[0]?.trimEnd().length;
  return judged(
    line,
    name,
    lead.length,
    start,
    length === undefined ? (end ?? 0) : start + length,
    isSecretVariable(name),
  );
}

function findSettings(line: string): Credential[] {
  const found: Credential[] = [];
  for (const { 1: name = '', index, indices } of line.matchAll(SETTING)) {
    const [start = 0, end = 0] = indices?.slice(2).find(Boolean) ?? [];
    const isSecret = isSecretField(name) || /^(?:auth|client-key-data)$/.test(name);
    if (isSecret && start >= (found.at(-1)?.end ?? 0)) found.push(...judged(line, name, index, start, end, true));
  }
  return found;
}

function judged(line: string, name: string, from: number, start: number, end: number, isSecret: boolean): Credential[] {
  const value = line.slice(start, end);
  if (/^[\w+.-]{1,40}:\/\//.test(value)) return isSecret || /[?&]/.test(value) ? keysInAddress(value, start, name) : [];
  // A key or a document has parts that are no secret, and its own form tells which.
  if (/^-----BEGIN|^[{[]/.test(value)) return [];
  if (isPath(value) || (namesASetting(name) && !(isSecret && looksRandom(value)))) return [];
  const scheme = /^(?:Bearer|Basic|Token) /i.exec(value)?.[0].length ?? 0;
  if (isSecret) return marked(line, start + scheme, end, from).map((found) => ({ ...found, name }));
  if (value.length < 8 || isPlainWord(value) || isStandIn(value) || /^[\d.:, ]+$/.test(value)) return [];
  if (findByForm(value).length > 0) return [];
  const isUnlikeAName = looksRandom(value) || (value.length >= 16 && !isWords(value) && !/[\s.]/.test(value));
  return [{ start, end, name, markedFrom: isUnlikeAName ? undefined : from }];
}

/** The host and the words of the path are no secret. */
function keysInAddress(address: string, offset: number, name: string): Credential[] {
  return [...address.matchAll(/(?<=[/=])[\w-]{12,}(?![\w.-])/g)].flatMap(({ 0: part, index }) =>
    looksRandom(part) ? { start: offset + index, end: offset + index + part.length, name } : [],
  );
}

function marked(line: string, start: number, end: number, from: number): Credential[] {
  const value = line.slice(start, end);
  if (!value || isStandIn(value)) return [];
  return [{ start, end, markedFrom: isDistinct(value) ? undefined : from }];
}
