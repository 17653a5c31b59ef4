// Claude Code's instruction files, and what they import. The model is given them, so commands must not change them.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { decodeFile } from '../../base/decode.js';
import { isFolder } from '../../base/folders.js';
import { expandTilde } from '../../base/paths.js';
import { stampOf } from '../../base/stamp.js';
import { isProse } from '../policy/protected-paths.js';

export const MOST_HOPS = 4;
export const MOST_FILES = 1000;
const MAX_BYTES = 4 * 1024 * 1024;
const MOST_REMEMBERED = 2000;

export interface InstructionText {
  whole: string;
  /** Without the comments that stand alone, which are for people. */
  text: string;
  imports: { path: string; line: number }[];
  warning?: string | undefined;
}

/** Undefined for all but an ordinary file. */
export function realFileOf(path: string): string | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Those of a `.claude` folder. */
export function instructionsIn(claudeFolder: string): string[] {
  if (!existsSync(claudeFolder)) return [];
  const seen = new Set<string>();
  const paths = [join(claudeFolder, 'CLAUDE.md'), join(claudeFolder, 'rules')];
  for (const path of paths) {
    if (!isFolder(path) || seen.size === seen.add(realpathSync(path)).size) continue;
    paths.push(
      ...namesIn(path)
        .slice(0, MOST_FILES - paths.length)
        .map((name) => join(path, name)),
    );
  }
  return paths.filter((path) => /\.md$/i.test(path) && realFileOf(path));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Those of a project's folder, in the order in which they load. */
export function claudeFilesIn(folder: string): string[] {
  const named = (name: string) => [join(folder, name)].filter(realFileOf);
  return [...named('CLAUDE.md'), ...instructionsIn(join(folder, '.claude')), ...named('CLAUDE.local.md')];
}

const remembered = new Map<string, { stamp: string; read: InstructionText }>();

/** The same object while the file stays the same. Throws if it cannot be read. */
export function readInstructionText(real: string): InstructionText {
  const stamp = stampOf(real);
  const earlier = remembered.get(real);
  if (stamp && earlier?.stamp === stamp) return earlier.read;
  if (statSync(real).size > MAX_BYTES) throw new Error('it is over 4 MiB');
  const { text, warning } = decodeFile(readFileSync(real), real);
  const whole = text.replace(/\r\n?/g, '\n');
  const read = {
    whole: whole.trim(),
    warning,
    ...(isProse(real) ? scan(whole, dirname(real)) : { text: whole, imports: [] }),
  };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (stamp) remembered.set(real, { stamp, read });
  return read;
}

/** Line by line, since a Markdown parser can be made to take minutes. */
function scan(markdown: string, folder: string): Pick<InstructionText, 'text' | 'imports'> {
  const kept: string[] = [];
  const imports: InstructionText['imports'] = [];
  let [fence, isComment, isInList, mayBeCode] = ['', false, false, true];
  const lines = markdown.split('\n');
  const lastClosing = lines.findLastIndex((line) => line.includes('-->'));
  for (const [index, written] of lines.entries()) {
    let line = written;
    isComment ||= !fence && index <= lastClosing && /^ {0,3}<!--/.test(line);
    if (isComment) {
      isComment = !line.includes('-->');
      line = isComment ? '' : line.slice(line.indexOf('-->') + 3);
      if (!line.trim()) continue;
    }
    kept.push(line);
    const [, marks = '', after = ''] = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (fence || marks) {
      fence = !fence ? marks : marks.startsWith(fence) && !after.trim() ? '' : fence;
      continue;
    }
    if (mayBeCode && !isInList && /^( {4}|\t)/.test(line)) continue;
    mayBeCode = !line.trim() || line.startsWith('#');
    isInList = /^\s*([-*+]|\d+[.)])\s/.test(line) || (isInList && !/^\S/.test(line));
    for (const named of line.includes('@') ? mentionsIn(line) : [])
      imports.push({ path: resolve(folder, expandTilde(named)), line: index + 1 });
  }
  return { text: kept.join('\n'), imports: imports.slice(0, MOST_FILES) };
}

function mentionsIn(line: string): string[] {
  const prose = line.slice(0, 10_000).replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!--.*?-->/g, '`');
  return [...prose.matchAll(/(?:^|\s)[*_[]{0,3}@((?:\\ |[^\s#*`\]\0]){1,500})/g)].flatMap(
    ([, named = '']) => named.replace(/[.,;:!?)]+$/, '').replaceAll('\\ ', ' ') || [],
  );
}

/** These files and all that they import, as named and with links resolved, whether or not they are there. */
export function reachedFrom(files: string[]): Map<string, string | undefined> {
  const reached = new Map<string, string | undefined>();
  let level = files;
  for (let hops = 0; hops <= MOST_HOPS; hops++) {
    level = level.flatMap((path) => {
      if (reached.has(path)) return [];
      const real = realFileOf(path);
      reached.set(path, real);
      return real && isProse(real) ? (textIfReadable(real)?.imports.map(({ path }) => path) ?? []) : [];
    });
  }
  return reached;
}

export function textIfReadable(real: string): InstructionText | undefined {
  try {
    return readInstructionText(real);
  } catch {
    return undefined;
  }
}

/** All that is taken for instructions by way of these folders, or would be if it were there. */
export function instructionsOf(folders: Iterable<string>): string[] {
  const reached = [...reachedFrom([...new Set(folders)].flatMap(claudeFilesIn))];
  return [...new Set(reached.flatMap(([path, real = path]) => (isProse(real) ? [path, real] : [])))];
}
