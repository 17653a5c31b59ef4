import { canonicalHost } from '../../../policy/hosts.js';
import type { Permissions } from '../../../agent/approvals/permissions.js';
import type { Action } from '../../../policy/action.js';
import { translateRule } from '../../../project/claude/rules.js';
import type { ClaudeCall } from './calls.js';

const WRITERS = ['Edit', 'Write'];

/** A hook's `if` is a permission rule. Where it cannot be told whether that speaks of the call, the hook runs. */
export async function meetsCondition(
  condition: string,
  call: ClaudeCall,
  { folder, cwd }: { folder: string; cwd: string },
  permissions: Permissions,
): Promise<boolean> {
  const [, tool = '', specifier] = /^\s*([\w-]+)\s*(\(|$)/.exec(condition) ?? [];
  const { tool_name } = call;
  const isSameTool =
    [tool_name, tool_name.replace(/(?<=^mcp__.+?)__.*/, ''), tool_name.replace(/^Agent$/, 'Task')].includes(tool) ||
    [tool, tool_name].every((name) => WRITERS.includes(name));
  if (tool && !isSameTool) return false;
  const { targets, problem } = translateRule(condition, 'ask', { workspace: folder, tops: [folder] });
  const action = actionOf(call, cwd);
  if (!specifier || problem || !action || targets.some(({ kind }) => kind === 'tool')) return true;
  const rules = targets.map((target) => ({ text: condition, ...target, effect: 'ask' as const, source: 'a hook' }));
  return permissions.mayConcern(rules, action);
}

function actionOf({ tool_name, tool_input }: ClaudeCall, cwd: string): Action | undefined {
  const path = String(tool_input.file_path);
  if (tool_name === 'Bash') return { kind: 'command', command: String(tool_input.command), cwd };
  if (tool_name === 'Read') return { kind: 'read', path };
  if (WRITERS.includes(tool_name)) return { kind: 'write', paths: [path], diff: '' };
  const url = tool_name === 'WebFetch' && URL.canParse(String(tool_input.url)) && new URL(String(tool_input.url));
  const host = url && canonicalHost(url);
  return url && host ? { kind: 'fetch', destinations: [{ url: url.href, host, isPrivate: false }] } : undefined;
}
