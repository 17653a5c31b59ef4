import { basename } from 'node:path';
import type { ApprovalRequest, HeldBack, Reason } from '../../../protocol/shapes.js';
import type { Action } from '../../policy/action.js';
import type { Finding, Verdict } from '../../policy/situation.js';
import type { Unnumbered } from '../prompts.js';
import type { Revisable } from './proposed-text.js';

const MAX_DESCRIBED = 12;
const MAX_OF_ONE_PATTERN = 3;

/** A call that is ready to be judged. */
export interface Proposal {
  asker: string;
  tool: string;
  itemId: string;
  action: Action;
  cwd: string;
  /** What would do `action`. Missing for an action that a running call asks for. */
  prepared?: Revisable | undefined;
  /** The items of all the calls that the model made along with it. */
  replyCalls?: string[];
}

export function approvalRequest(proposal: Proposal, verdict: Verdict, timeout_s: number): Unnumbered<ApprovalRequest> {
  const { asker, tool, itemId, action, cwd, prepared } = proposal;
  const diff = action.kind === 'write' ? action.diff : undefined;
  const hunks = prepared?.narrow ? (diff?.match(/\n@@ /g)?.length ?? 0) : 0;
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
    editable: prepared?.texts && [...prepared.texts.keys()],
    cwd: action.kind === 'command' ? action.cwd : cwd,
    description: reasonsOf(verdict) || 'You edited it, so it needs your word again.',
    reasons: tellingReasons(verdict),
    reply_calls: proposal.replyCalls,
    spans: verdict.findings.flatMap(({ span }) => (span ? [span] : [])),
    destructive: verdict.destructive,
    rules: verdict.proposals,
    folder_rules: verdict.folderProposals,
    choices: verdict.proposals.length > 0 ? ['once', 'session', 'always', 'deny'] : ['once', 'deny'],
    timeout_s,
  };
}

export function heldBackCall({ tool, action }: Proposal, verdict: Verdict, doubt?: string): HeldBack {
  const subject = action.kind === 'command' ? action.command : `${tool} ${subjectOf(action)}`.trim();
  if (doubt || verdict.isGuarded) return { kind: 'guard', subject, reason: doubt ?? reasonsOf(verdict) };
  return { kind: 'call', subject, reason: reasonsOf(verdict), rules: verdict.rulesByHand ?? verdict.proposals };
}

export function reasonsOf({ findings }: Verdict): string {
  const all = [...new Set(findings.map(({ reason }) => reason))];
  const rest = all.splice(MAX_DESCRIBED);
  return [...all, ...(rest.length > 0 ? [`And ${rest.length} more.`] : [])].join('\n');
}

/** A wildcard can give the same reason for each of a thousand files in one folder. */
function likenessOf({ reason, span, path }: Finding, index: number): string {
  const name = `/${basename(path ?? '')}`;
  const at = reason.lastIndexOf(name);
  return span && path && at >= 0
    ? `${span.join()} ${reason.slice(0, at)} ${reason.slice(at + name.length)}`
    : `${index}`;
}

function tellingReasons({ findings }: Verdict): Reason[] {
  const alike = new Map<string, Reason[]>();
  for (const [index, finding] of findings.entries()) {
    const { reason: text, weight, span, path } = finding;
    if (weight === 'obvious') continue;
    const key = likenessOf(finding, index);
    const group = alike.get(key) ?? [];
    group.push({ text, grave: weight === 'grave' || undefined, span, path });
    alike.set(key, group);
  }
  const reasons = [...alike.values()].flatMap((group) => {
    const [first] = group;
    if (!first || group.length <= MAX_OF_ONE_PATTERN) return group;
    return { ...first, text: `${first.text} The same goes for ${group.length - 1} more in that folder.` };
  });
  return reasons.sort((one, other) => Number(other.grave ?? false) - Number(one.grave ?? false));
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
    case 'publish':
      return action.ports.map((port) => `localhost:${port}`).join('\n');
    case 'remember':
      return action.change;
    case 'inspect':
      return action.subject ?? '';
  }
}
