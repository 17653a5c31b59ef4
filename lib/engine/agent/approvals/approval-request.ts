import type { ApprovalRequest } from '../../../protocol/shapes.js';
import type { Action } from '../../policy/action.js';
import type { Verdict } from '../../policy/situation.js';
import type { Unnumbered } from '../prompts.js';

/** A call that is ready to be judged. */
export interface Proposal {
  asker: string;
  tool: string;
  itemId: string;
  action: Action;
  cwd: string;
  /** Its hunks can be applied singly. */
  isDivisible: boolean;
}

export function approvalRequest(proposal: Proposal, verdict: Verdict, timeout_s: number): Unnumbered<ApprovalRequest> {
  const { asker, tool, itemId, action, cwd, isDivisible } = proposal;
  const diff = action.kind === 'write' ? action.diff : undefined;
  const hunks = isDivisible ? (diff?.match(/\n@@ /g)?.length ?? 0) : 0;
  return {
    kind: 'approval',
    asker,
    tool,
    tool_id: itemId,
    action: action.kind,
    command: subjectOf(action),
    diff,
    process: action.kind === 'input' ? action.process : undefined,
    hunks: hunks > 1 ? hunks : undefined,
    cwd: action.kind === 'command' ? action.cwd : cwd,
    description: reasonsOf(verdict) || 'You edited it, so it needs your word again.',
    spans: verdict.findings.flatMap(({ span }) => (span ? [span] : [])),
    destructive: verdict.destructive,
    rules: verdict.proposals,
    choices: verdict.proposals.length > 0 ? ['once', 'session', 'always', 'deny'] : ['once', 'deny'],
    timeout_s,
  };
}

export function reasonsOf({ findings }: Verdict): string {
  return [...new Set(findings.map(({ reason }) => reason))].join('\n');
}

export function subjectOf(action: Action): string {
  switch (action.kind) {
    case 'command':
      return action.command;
    case 'write':
      return action.paths.join('\n');
    case 'read':
      return action.path;
    case 'input':
      return action.text;
    case 'external':
      return action.arguments;
    case 'fetch':
      return action.destinations.map(({ url }) => url).join('\n');
    case 'remember':
      return action.change;
    case 'inspect':
      return action.subject ?? '';
  }
}
