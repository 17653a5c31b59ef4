// Folders in which each Markdown file defines one thing, such as a subagent or a command.
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../base/errors.js';
import { isFolder } from '../../base/folders.js';
import { isWithin } from '../../base/paths.js';
import { decodeDocument } from './document.js';
import type { Problem } from './found.js';
import { type Fields, MAX_YAML_LENGTH, splitFrontMatter } from './front-matter.js';

const MAX_ENTRIES = 2000;
const MAX_BYTES = 256 * 1024;
const RESTRICTING_KEY = /^(disallow|tool|max|isolation|hooks)/i;
const MARKDOWN = /\.md$/i;

export interface MarkdownFile {
  path: string;
  fields: Fields;
  body: string;
  /** Why it cannot be used. */
  broken?: Problem;
  /** Something wrong with a key of its front matter. */
  problemAt: (key: string, reason: string) => Problem;
}

/** Shallowest first. Links are followed, each folder once, and not out of `fence`. */
export async function readMarkdownFiles(root: string, fence: string): Promise<MarkdownFile[]> {
  const seen = new Set<string>();
  const paths = [root];
  const files: MarkdownFile[] = [];
  for (const path of paths) {
    if (!isFolder(path)) {
      if (MARKDOWN.test(path)) files.push(await readMarkdownFile(path, fence));
      continue;
    }
    const real = await realpath(path);
    if (!isWithin(fence, real) || seen.has(real)) continue;
    seen.add(real);
    const names = (await readdir(path).catch(() => [])).filter((name) => !/^(\.|node_modules$)/.test(name)).sort();
    paths.push(...names.slice(0, MAX_ENTRIES - paths.length).map((name) => join(path, name)));
  }
  return files;
}

export async function readMarkdownFile(path: string, fence: string): Promise<MarkdownFile> {
  const broken = (problem: Problem) => ({ path, fields: {}, body: '', broken: problem, problemAt: () => problem });
  let text: string;
  try {
    const target = await realpath(path);
    // A link could otherwise have a secret sent to the model.
    if (!isWithin(fence, target) || !MARKDOWN.test(target))
      return broken({ reason: 'a link that leaves the project, or leads to no Markdown file' });
    const status = await stat(target);
    if (!status.isFile() || status.size > MAX_BYTES) return broken({ reason: 'not a file of at most 256 KiB' });
    ({ text } = decodeDocument(await readFile(target), path));
  } catch (error) {
    return broken({ reason: `cannot be read (${codeOf(error) ?? messageOf(error)})` });
  }
  const lines = text.split('\n');
  if (text.includes('\0'))
    return broken({ line: lines.findIndex((line) => line.includes('\0')) + 1, reason: 'a NUL byte; save it as UTF-8' });
  const { fields, body } = splitFrontMatter(text);
  // Either would lose keys that limit what it may do.
  if (body === text.trim() && /^---[ \t]*\n[\w-]+:/.test(body))
    return broken({ line: 1, reason: 'its front matter is never closed by a line of ---' });
  if (text.trim().length - body.length > MAX_YAML_LENGTH)
    return broken({ line: 1, reason: `its front matter has over ${MAX_YAML_LENGTH} characters` });
  const lineOf = (key: string) => lines.findIndex((line) => line.startsWith(`${key}:`)) + 1 || 1;
  return { path, fields, body, problemAt: (key, reason) => ({ line: lineOf(key), reason }) };
}

export function unknownKeys({ fields, problemAt }: MarkdownFile, known: string[]): Problem[] {
  return Object.keys(fields)
    .filter((key) => !known.includes(key))
    .map((key) => ({ ...problemAt(key, `${key} has no effect here`), isMinor: !RESTRICTING_KEY.test(key) }));
}
