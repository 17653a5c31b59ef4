// Where a request stands among the calls of its reply, and among the requests of other agents.
import type { ApprovalRequest, ToolItem } from '../../../protocol/shapes.js';
import type { Row } from '../../paint/row.js';
import { withStage } from '../../state/dialog.js';
import { openPrompts, type State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';

const idOf = ({ tool_id, prompt_id }: ApprovalRequest) => tool_id ?? prompt_id;

function replyOf(request: ApprovalRequest): string[] {
  return request.reply_calls?.includes(idOf(request)) ? request.reply_calls : [idOf(request)];
}

export function callsAfter(request: ApprovalRequest): number {
  const reply = replyOf(request);
  return reply.length - 1 - reply.indexOf(idOf(request));
}

function openRequests(state: State): ApprovalRequest[] {
  return openPrompts(state).filter((prompt) => prompt.kind === 'approval');
}

/** All that can be looked at, in order. */
export function callsInLine(state: State, request: ApprovalRequest): string[] {
  return [...new Set([...replyOf(request), ...openRequests(state).map(idOf)])];
}

/** The count goes over the reply, so it stays as the calls are answered. `id` is that of the call on show. */
export function placeInLine(state: State, request: ApprovalRequest, id = idOf(request), isWide = true): Row {
  const reply = replyOf(request);
  const others = openPrompts(state).filter((prompt) => prompt.kind !== 'approval' || !reply.includes(idOf(prompt)));
  const waiting = others.length > 0 ? (isWide ? ` · ${others.length} more waiting` : ` +${others.length}`) : '';
  if (!reply.includes(id)) return [['waiting', 'strong']];
  return [[`${reply.indexOf(id) + 1} of ${reply.length}${waiting}`, reply.length > 1 || waiting ? 'strong' : 'muted']];
}

export function otherCall(state: State, id: string): { request?: ApprovalRequest; call?: ToolItem } {
  const request = openRequests(state).find((open) => idOf(open) === id);
  return request ? { request } : { call: state.transcript.calls.findLast((call) => call.id === id) };
}

export function lookAlong(state: State, { prompt, stage }: Dialog, direction: -1 | 1): State {
  if (prompt.kind !== 'approval' || stage?.kind === 'reasons') return state;
  const line = callsInLine(state, prompt);
  const id = line.at((line.indexOf(stage?.kind === 'other' ? stage.id : idOf(prompt)) + direction) % line.length);
  return withStage(state, id === undefined || id === idOf(prompt) ? undefined : { kind: 'other', id });
}
