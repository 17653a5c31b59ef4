// What Claude Code would do with one of its skills, and we do not.
import { isWithin } from '../../../base/paths.js';
import type { Problem } from '../found.js';
import { readMarkdownFile, unknownKeys } from '../markdown-files.js';
import { usersClaudeFolder } from './places.js';

const KNOWN = 'name description argument-hint user-invocable disable-model-invocation license version metadata';

export const isClaudeSkill = (path: string) => path.includes('/.claude/skills/') || isWithin(usersClaudeFolder(), path);

export async function problemsInSkill(path: string): Promise<{ problems: Problem[]; isUnusable: boolean }> {
  const file = await readMarkdownFile(path, '/');
  // Skills are read more leniently, so it may well load.
  if (file.broken) return { problems: [file.broken], isUnusable: false };
  if (!file.body && !file.fields.description) return { problems: [{ reason: 'it is empty' }], isUnusable: true };
  const hasShell = /(^|\s)!`[^`]+`|^```!/m.test(file.body);
  const shell = hasShell ? [{ reason: 'its !`commands` are not run before the model reads it' }] : [];
  return { problems: [...unknownKeys(file, KNOWN.split(' ')), ...shell], isUnusable: false };
}
