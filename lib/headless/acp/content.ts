// Editors draw text as Markdown, and a change as the text before and after it.
import { resolve } from 'node:path';
import type { ToolCallContent } from '@agentclientprotocol/sdk';
import { parsePatch, type StructuredPatchHunk } from 'diff';

const NO_FILE = '/dev/null';

/** No text can close its fence. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function verbatim(text: string, language?: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text: fenced(text, language) } };
}

export interface Change {
  content: ToolCallContent[];
  locations?: { path: string; line: number }[];
}

/**
 * A diff for each hunk. One that was cut short, or has a file without lines, is shown as it is.
 * So is one without a `workspace`, whose paths the editor would take for files of this machine.
 */
export function changeOf(diff: string, workspace: string | undefined): Change {
  const files = parsed(diff);
  if (!workspace || files.length === 0 || files.some(({ hunks }) => hunks.length === 0))
    return { content: [verbatim(diff, 'diff')] };
  const hunks = files.flatMap(({ oldFileName = '', newFileName = '', hunks: own }) => {
    const name = newFileName === NO_FILE ? oldFileName : newFileName;
    const path = resolve(workspace, name.replace(/^[ab]\//, ''));
    return own.map((hunk) => ({ path, hunk, isNew: oldFileName === NO_FILE }));
  });
  return {
    content: hunks.map(({ path, hunk, isNew }) => ({
      type: 'diff',
      path,
      oldText: isNew ? null : sideOf(hunk, '-'),
      newText: sideOf(hunk, '+'),
    })),
    locations: hunks.map(({ path, hunk }) => ({ path, line: Math.max(1, hunk.newStart) })),
  };
}

function parsed(diff: string) {
  try {
    return parsePatch(diff);
  } catch {
    return [];
  }
}

function sideOf({ lines }: StructuredPatchHunk, sign: '-' | '+'): string {
  const ending = (index: number) => (lines[index + 1]?.startsWith('\\') ? '' : '\n');
  return lines
    .map((line, index) => (line[0] === sign || line[0] === ' ' ? line.slice(1) + ending(index) : ''))
    .join('');
}
