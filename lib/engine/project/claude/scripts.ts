// The project's own files that a hook or a server runs. Trust is given for their contents, not just for their names.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { digest } from '../../../base/digest.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { expandTilde, isWithin } from '../../../base/paths.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { stampOf } from '../../../base/stamp.js';

const MAX_BYTES = 4 * 1024 * 1024;
const MOST_NAMED_IN_SCRIPT = 50;
const MOST_REMEMBERED = 2000;
export const DIGEST_LENGTH = 16;

const PROJECT_FOLDER = /\$\{CLAUDE_PROJECT_DIR[^}]*\}|\$CLAUDE_PROJECT_DIR\b/g;
const WRITTEN_TO = /(?:>|\b(?:tee|touch) (?:-a )?)\s*[^\s;&|]+/g;
const DATA = /\.(log|txt|md|jsonl?|lock|csv|db|sqlite3?|wav|mp3)$/i;
const INTERPRETED = /\b(?:(?:ba|z)?sh|source|python3?|node|ruby|perl) +([\w./-]+)/g;
const SCRIPT_NAME = /[\w./-]{1,200}\.(?:(?:ba|z)?sh|py|rb|pl|[cm]?[jt]s)\b/g;
/** These load a neighbour by its bare name. */
const IMPORTS = /\.(py|rb|[cm]?[jt]s)$/;
const RECIPES: [RegExp, string[]][] = [
  [/(^|[\s;&(])(npm|pnpm|yarn|bun)\s/, ['package.json']],
  [/(^|[;&(])\s*make\b/, ['GNUmakefile', 'makefile', 'Makefile']],
  [/(^|[;&(])\s*just\b/, ['justfile', 'Justfile']],
];

export interface Scripts {
  /** Those that the command itself names. */
  named: string[];
  /** Changes with them, with the scripts that they name, and with the modules beside them. Empty if there are none. */
  version: string;
}

interface Reading {
  stamp: string | undefined;
  version: string;
  names: string[];
}

const readings = new Map<string, Reading>();

/** `words` are shell text or arguments, run in `cwd`. Only what lies in `root` can be changed unasked. */
export function scriptsOf(words: string[], cwd: string, root: string): Scripts {
  const text = words.join(' ').replace(WRITTEN_TO, '').replace(PROJECT_FOLDER, '.');
  const names = [
    ...words.map((word) => word.replace(PROJECT_FOLDER, '.')),
    ...[...text.matchAll(/"([^"]+)"|'([^']+)'/g)].map(([, double, single = '']) => double ?? single),
    ...text.replace(/["']/g, '').split(/\$\w+|[\s;&|(){}<>`=]+/),
    ...[...text.matchAll(/ -m +([\w.]+)/g)]
      .map(([, module = '']) => module.replaceAll('.', '/'))
      .flatMap((path) => [`${path}.py`, `${path}/__main__.py`]),
  ];
  const entered = [...text.matchAll(/(?:\bcd|--directory) +(\S+)/g)].map(([, name = '']) => name.replace(/["']/g, ''));
  const folders = [cwd, ...entered.map((name) => resolve(cwd, name))];
  // What follows a variable or $(…) looks absolute, so each name is also tried below the folder.
  const find = (some: string[], from: string[]) =>
    [...new Set(some.flatMap((name) => from.flatMap((at) => [resolve(at, expandTilde(name)), join(at, name)])))].filter(
      (path) => isWithin(root, path) && read(path),
    );

  const named = find(
    [
      // No credential file is changed unasked.
      ...names.filter((name) => /[./]/.test(name) && !DATA.test(name) && !isCredentialName(basename(name))),
      ...[...text.matchAll(INTERPRETED)].flatMap(([, name = '']) => [name, `${name}.js`]),
    ],
    folders,
  );
  const recipes = RECIPES.flatMap(([runner, files]) => (runner.test(text) ? find(files, folders) : []));
  const called = [...named, ...recipes].flatMap((path) => find(read(path)?.names ?? [], [dirname(path), ...folders]));
  const all = [...new Set([...named, ...recipes, ...called, ...named.flatMap(modulesBeside)])].sort();
  const versions = all.map((path) => [relative(root, path), read(path)?.version]);
  return { named, version: all.length > 0 ? digest(JSON.stringify(versions), DIGEST_LENGTH) : '' };
}

function modulesBeside(path: string): string[] {
  if (!IMPORTS.test(path)) return [];
  try {
    const names = readdirSync(dirname(path)).filter((name) => extname(name) === extname(path));
    return names.map((name) => join(dirname(path), name));
  } catch {
    return [];
  }
}

/** Undefined for all but a file that can be read. */
function read(path: string): Reading | undefined {
  const stamp = stampOf(path);
  if (stamp === '') return undefined;
  const known = readings.get(path);
  if (stamp && known?.stamp === stamp) return known;
  try {
    const status = statSync(path);
    if (!status.isFile()) return undefined;
    const bytes = status.size > MAX_BYTES ? Buffer.from(`${status.size} ${status.ctimeMs}`) : readFileSync(path);
    const code = basename(path) === 'package.json' ? scriptsIn(bytes) : bytes.toString('latin1');
    const names = [...new Set(code.match(SCRIPT_NAME))].slice(0, MOST_NAMED_IN_SCRIPT);
    const reading = { stamp, version: digest(code), names };
    if (readings.size >= MOST_REMEMBERED) readings.clear();
    readings.set(path, reading);
    return reading;
  } catch {
    return undefined;
  }
}

/** A new dependency is no reason to ask again. */
function scriptsIn(bytes: Buffer): string {
  const manifest = jsonIn(bytes.toString());
  return isRecord(manifest) ? JSON.stringify(manifest.scripts ?? {}) : bytes.toString('latin1');
}
