// What a known reader reaches through its operands.
import { basename, dirname } from 'node:path';
import { speaksOfSecret } from '../../../../base/secrets/names.js';
import { compileGlob } from '../../glob.js';
import { isCredentialName } from '../../../../base/secrets/files.js';
import { pathOf, type Arg, type Command, type Reach, type Selection, type Survey } from '../../survey.js';

export function readOperand(
  arg: Arg,
  reach: Reach,
  command: Command,
  survey: Survey,
  selection?: Selection | null,
): void {
  if (arg.known && arg.value === '-') return;
  const origin = { span: arg.span, command };
  const path = pathOf(arg, command.cwd);
  if (path === undefined) {
    survey.flag('unresolved', `Gives ${command.name} a path that is not known beforehand.`, origin);
  } else if (arg.below) {
    const root = { ...arg, value: dirname(arg.value), below: false };
    survey.read(dirname(path), reach === 'names' ? reach : 'tree', origin, {
      shows: (file) => arg.isPicked?.(basename(file)) ?? true,
    });
    if (reach === 'names') return;
    checkLinksBelow(root, reach, command, survey);
    checkCredentialsBelow(root, command, survey, arg.isPicked);
  } else survey.read(path, reach, origin, selection);
}

/** Visits everything below a folder of the workspace. False when there is too much. */
export function scan(
  root: Arg,
  command: Command,
  survey: Survey,
  visit: (path: string, name: string, kind: string) => boolean,
) {
  const { places } = survey;
  const pending = new Set([places.resolve(pathOf(root, command.cwd) ?? '/')]);
  for (const folder of pending) {
    if (!places.inReach(folder) || places.kind(folder) !== 'folder') continue;
    const entries = places.list(folder);
    if (!entries) return false;
    for (const { name, kind } of entries) {
      const path = `${folder}/${name}`;
      if (visit(path, name, kind) && kind !== 'file') pending.add(kind === 'link' ? places.resolve(path) : path);
    }
  }
  return true;
}

/** For a program that follows the links it meets. */
export function checkLinksBelow(root: Arg, reach: Reach, command: Command, survey: Survey): void {
  const origin = { span: command.span, command };
  const complete = scan(root, command, survey, (path, _, kind) => {
    if (kind === 'link') survey.read(path, reach, origin);
    return true;
  });
  if (!complete) survey.flag('program', 'Follows links through more files than can be checked.', origin);
}

/** For a program that is likely to print from any file of credentials that it meets. */
export function checkCredentialsBelow(root: Arg, command: Command, survey: Survey, wanted = (_name: string) => true) {
  scan(root, command, survey, (path, name, kind) => {
    const secret = kind === 'file' && isCredentialName(name) && wanted(name);
    if (secret) survey.read(path, 'content', { span: command.span, command });
    return kind === 'folder' && name !== 'node_modules' && name !== '.git';
  });
}

export interface Search {
  patterns: string[];
  /** Globs for the names of the files to search, and of those to leave out. */
  includes: string[];
  excludes: string[];
  skipsHidden: boolean;
}

/** The start of many keys, or a pattern without a letter, which matches nearly any line. */
const CATCHES_SECRETS = /sk-|^[^a-z]*$/i;
const SAMPLE_SOURCE_FILES = ['a.js', 'a.py', 'a.c', 'a.md', 'a.json', 'Makefile'];

/**
 * A search may pass over a `.env`, or every search of a project would ask. It asks when it is after secrets, when it
 * would match nearly any line, or when it picks such files out by name.
 */
export function checkSearch(root: Arg, search: Search, command: Command, survey: Survey): void {
  const compile = (globs: string[]) => globs.map((glob) => compileGlob(glob.replace(/^.*\//, '')));
  const includes = compile(search.includes);
  const excludes = compile(search.excludes);
  const picky = includes.filter((matches) => !SAMPLE_SOURCE_FILES.some(matches));
  const greedy = search.patterns
    .map((pattern) => pattern.replace(/\\\w|\[[^\]]*\]/g, ''))
    .some((plain) => speaksOfSecret(plain) || CATCHES_SECRETS.test(plain));
  if (!greedy && !['.env', '.env.local', '.envrc', 'id_rsa'].some((name) => picky.some((matches) => matches(name))))
    return;
  checkCredentialsBelow(root, command, survey, (name) => {
    if (excludes.some((matches) => matches(name))) return false;
    return includes.length > 0
      ? includes.some((matches) => matches(name))
      : !(search.skipsHidden && name.startsWith('.'));
  });
}
