import { relative } from 'node:path';
import { oneLine } from '../../../base/sanitize.js';
import type { Brought } from '../found.js';
import { textOf } from '../front-matter.js';
import { type MarkdownFile, readMarkdownFiles, unknownKeys } from '../markdown-files.js';

// The model never calls a command here, whatever the last of these says.
const KNOWN = ['name', 'description', 'argument-hint', 'arguments', 'user-invocable', 'disable-model-invocation'];

export interface CommandFile extends Brought {
  command?: { name: string; usage: string; summary: string };
}

export async function readCommandFiles(root: string, fence: string): Promise<CommandFile[]> {
  return (await readMarkdownFiles(root, fence)).map((file) => readCommand(file, root));
}

function readCommand(file: MarkdownFile, root: string): CommandFile {
  const { path, fields, body } = file;
  const fault = file.broken ?? (body ? undefined : { reason: 'it is empty' });
  if (fault) return { path, kind: 'command', offers: [], problems: [fault], isUnusable: true };
  const problems = unknownKeys(file, KNOWN);
  if (String(fields['user-invocable']) === 'false') return { path, kind: 'command', offers: [], problems };
  const name = oneLine(relative(root, path).slice(0, -'.md'.length))
    .normalize()
    .toLowerCase()
    .replaceAll('/', ':')
    .replace(/[^\p{L}\p{N}._:-]+/gu, '-');
  // YAML takes the usual hint, such as [number], for a list.
  const hint = fields['argument-hint'];
  const usage = oneLine(Array.isArray(hint) ? `[${hint.map(textOf).join(', ')}]` : textOf(hint));
  const summary = textOf(fields.description) || (/[^#\s].*/.exec(body)?.[0] ?? '');
  return { path, kind: 'command', offers: [`Offer the command /${name}`], problems, command: { name, usage, summary } };
}
