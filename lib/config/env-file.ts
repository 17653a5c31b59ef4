import { dirname } from 'node:path';
import { makePrivateFolder } from '../base/folders.js';
import { editConfigFile } from './config-file.js';

// As python-dotenv reads it for Hermes Agent. A line whose quotes that would give up on is taken as it stands.
const QUOTED = String.raw`"((?:[^"\\]|\\[^])*)"|'((?:[^'\\]|\\[^])*)'|'([^'\n]*)'`;
const ASSIGNMENT = new RegExp(
  String.raw`^[ \t]*(?:export[ \t]+)?'?([A-Za-z_][\w.-]*)'?[ \t]*=(?:[ \t]*(?:${QUOTED})[ \t]*(?:#.*)?|(.*))$`,
  'gm',
);
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const REFERENCE = /\$\{([^}:]*)(?::-([^}]*))?\}/g;

function assignmentsIn(text: string): [name: string, value: string][] {
  const unescape = (_: string, letter: string) => ESCAPES[letter] ?? letter;
  return Array.from(
    text.replaceAll('\r\n', '\n').matchAll(ASSIGNMENT),
    ([, name = '', double, single, unescaped, bare = '']) => {
      const quoted = double?.replace(/\\([abfnrtv"'\\])/g, unescape) ?? single?.replace(/\\(['\\])/g, unescape);
      return [name, quoted ?? unescaped ?? bare.replace(/\s#.*/, '').trim()];
    },
  );
}

/** The values as they are written, with any references left in. */
export function parseEnvFile(text: string): Record<string, string> {
  return Object.fromEntries(assignmentsIn(text));
}

/** What the file sets. In any quotes, `${NAME}` and `${NAME:-default}` draw on the lines above, then on the shell. */
export function variablesIn(text: string, shellEnv: NodeJS.ProcessEnv): Record<string, string> {
  const variables = new Map<string, string>();
  const fill = (_: string, name: string, fallback = '') =>
    variables.get(name) ?? (Object.hasOwn(shellEnv, name) ? shellEnv[name] : undefined) ?? fallback;
  for (const [name, value] of assignmentsIn(text)) variables.set(name, value.replace(REFERENCE, fill));
  return Object.fromEntries(variables);
}

/** For a secret, which must read back as it is. There is no escape, but the nameless variable is never set. */
export const withoutReferences = (value: string) => value.replaceAll('${', () => '${:-$}{');

const inQuotes = (value: string) =>
  `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;

/** Sets or removes one variable, leaves every other line as it was, and makes the file private. */
export async function saveEnvVariable(path: string, name: string, value: string | undefined): Promise<void> {
  const line = value === undefined ? '' : `${name}=${/^[\w.+/=:@-]*$/.test(value) ? value : inQuotes(value)}`;
  const edit = (before: string) => {
    const text = before.replace(ASSIGNMENT, (whole, found) => (found === name ? line : whole));
    if (!line || name in parseEnvFile(text)) return text;
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    return `${text}${text === '' || text.endsWith('\n') ? '' : ending}${line}${ending}`;
  };
  makePrivateFolder(dirname(path));
  await editConfigFile(path, edit, 0o600);
}
