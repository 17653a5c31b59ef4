import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { editConfigFile } from './config-file.js';

const QUOTED = String.raw`"((?:[^"\\]|\\[^])*)"|'([^']*)'`;
const ASSIGNMENT = new RegExp(
  String.raw`^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=(?:[ \t]*(?:${QUOTED})[ \t]*(?:#.*)?|(.*))$`,
  'gm',
);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };

export function parseEnvFile(text: string): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [, name = '', double, single, bare = ''] of text.matchAll(ASSIGNMENT)) {
    const unescaped = double?.replace(/\\([nt"\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
    variables[name] = unescaped ?? single ?? bare.replace(/\s#.*/, '').trim();
  }
  return variables;
}

/** Sets or removes one variable, leaves every other line as it was, and makes the file private. */
export async function saveEnvVariable(path: string, name: string, value: string | undefined): Promise<void> {
  const line = value === undefined ? '' : `${name}=${/^[\w.+/=:@-]*$/.test(value) ? value : JSON.stringify(value)}`;
  const edit = (before: string) => {
    const text = before.replace(ASSIGNMENT, (whole, found) => (found === name ? line : whole));
    if (!line || name in parseEnvFile(text)) return text;
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    return `${text}${text === '' || text.endsWith('\n') ? '' : ending}${line}${ending}`;
  };
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await editConfigFile(path, edit, 0o600);
}
