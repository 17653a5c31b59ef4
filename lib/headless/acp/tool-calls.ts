import type { ToolCall, ToolCallStatus, ToolKind } from '@agentclientprotocol/sdk';
import { clipEnd } from '../../base/clip.js';
import { oneLine, sanitize } from '../../base/sanitize.js';
import type { ToolItem, ToolState } from '../../protocol/shapes.js';
import { changeOf, verbatim } from './content.js';

const LONGEST_TITLE = 200;

const KINDS = new Map<string, ToolKind>([
  ['read_file', 'read'],
  ['skill_view', 'read'],
  ['write_file', 'edit'],
  ['patch', 'edit'],
  ['search_files', 'search'],
  ['session_search', 'search'],
  ['terminal', 'execute'],
  ['process_manage', 'execute'],
  ['web_search', 'fetch'],
  ['web_extract', 'fetch'],
  ['todo_list', 'think'],
]);

/** With the words for what the status alone does not say. */
const STATES: Record<ToolState, [ToolCallStatus, string?]> = {
  queued: ['pending'],
  awaiting_approval: ['pending'],
  running: ['in_progress'],
  succeeded: ['completed'],
  failed: ['failed'],
  denied: ['failed', 'Denied.'],
  blocked: ['failed', 'Blocked by policy.'],
  expired: ['failed', 'The request expired unanswered.'],
  unattended: ['failed', 'There was nobody to ask.'],
  cancelled: ['failed', 'Cancelled.'],
};

export const isOver = ({ state }: ToolItem) => ['completed', 'failed'].includes(STATES[state][0]);

export const asTitle = (text: string) => clipEnd(oneLine(text), LONGEST_TITLE);

export function toolCallOf(item: ToolItem, workspace: string | undefined): ToolCall {
  const { id, name, parent_id, summary, state, output = '', output_cut, diff, paths, exit_code } = item;
  const [status, ending] = STATES[state];
  const change = diff ? changeOf(diff, workspace) : undefined;
  const lines = [
    ending,
    output_cut && '…',
    sanitize(output).trimEnd(),
    exit_code && `Exit code ${exit_code}.`,
    item.awaiting_input && 'It waits for input, which you can type after "hermes-tui attach".',
  ].filter(Boolean);
  return {
    toolCallId: id,
    name,
    title: asTitle(`${parent_id ? '↳ ' : ''}${name === 'terminal' && summary ? '' : name} ${summary}`),
    kind: KINDS.get(name) ?? 'other',
    // A running call may ask for more.
    status: status === 'pending' && item.started_at ? 'in_progress' : status,
    content: [...(change?.content ?? []), ...(lines.length > 0 ? [verbatim(lines.join('\n'))] : [])],
    locations: change?.locations ?? (workspace ? paths?.map((path) => ({ path })) : undefined),
  };
}
