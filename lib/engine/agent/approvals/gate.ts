import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../base/errors.js';
import type { Config } from '../../../config/config.js';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { parseRule, type Rule } from '../../policy/rules.js';
import { isOfferDue, noteOffered } from './smart-offer.js';
import type { Action } from '../../policy/action.js';
import { beyondUndo, type Verdict } from '../../policy/situation.js';
import { type Decision, recordDecision } from '../../store/decisions.js';
import { type Answer, isSilence, type Prompts } from '../prompts.js';
import type { Notify } from '../feed.js';
import { approvalRequest, heldBackCall, type Proposal, subjectOf } from './approval-request.js';
import type { ShellVariables } from '../../workspace/variables.js';
import type { Permissions } from './permissions.js';
import { proposedText, type Revisable, rewritten } from './proposed-text.js';

export interface Ruling extends Pick<Decision, 'outcome' | 'by'> {
  /** As the user last saw it, which after an edit is not what the model asked for. */
  action: Action;
  verdict: Verdict;
  reason?: string;
  /** Only these hunks were accepted. */
  hunks?: number[];
  saved?: string;
  /** The write with the user's own text in it. */
  rewritten?: Revisable | undefined;
  /** The user changed the mode instead of answering. */
  isVoid?: boolean;
}

export interface GateListener {
  onAsking(isAsking: boolean): void;
  /** The user has denied this call, and all that follow it in the reply. */
  onRestDenied?: ((reason: string | undefined) => void) | undefined;
}

export type OpenGate = (listener: GateListener, isUsersOwn: boolean) => Gate;

type Marks = Pick<ApprovalRequest, 'edited' | 'offers_smart' | 'rule_problem'>;

interface Ticket {
  action: Action;
  ruling: Promise<Ruling>;
  /** The guard's failure that it told of. */
  doubt: string | undefined;
  isAnswered: boolean;
  asking: AbortController;
}

interface GateParts {
  sessionId: string;
  config: Config;
  permissions: Permissions;
  variables: ShellVariables;
  prompts: Prompts;
  notify: Notify;
  refreshConfig: () => Promise<void>;
}

/** Stands between one call and its running: policy first, then the user, then the record. */
export class Gate {
  /** Why one of the user's guards could not answer. That is no yes, so whatever would run asks. */
  doubt: string | undefined;
  private ticket: Ticket | undefined;
  private isClosed = false;
  private denial: { reason: string | undefined } | undefined;
  /** Why the call could not be taken back. */
  private obstacle: string | undefined;

  constructor(
    private readonly parts: GateParts,
    private readonly listener: GateListener,
    /** The user typed this call themselves. */
    private readonly isUsersOwn: boolean,
  ) {}

  /** Puts the request in the queue if there is to be one, or takes it out if there no longer is. */
  async consider(proposal: Proposal): Promise<Verdict> {
    const verdict = await this.judge(proposal, proposal.action);
    const asks = verdict.decision === 'ask' && (verdict.destructive || !this.isUsersOwn);
    const offersSmart = asks && !this.ticket && (await this.offersSmart(proposal).catch(() => false));
    // An answer counts only for the very action that was shown.
    if (this.ticket && !(isDeepStrictEqual(this.ticket.action, proposal.action) && (asks || this.ticket.isAnswered))) {
      this.withdraw();
    }
    // A request that was raised ahead of its turn could not tell of a guard's failure. Only a no to it stands.
    const { ticket } = this;
    if (asks && this.doubt && ticket && ticket.doubt !== this.doubt) {
      if (!ticket.isAnswered || (await ticket.ruling).outcome === 'granted') this.withdraw();
    }
    if (asks) this.ticket ??= this.raise(proposal, verdict, offersSmart);
    return verdict;
  }

  /** `lookAhead` runs once the request is up and again once it is answered, and is done before this resolves. */
  async pass(
    proposal: Proposal,
    lookAhead: () => Promise<void>,
    obstacleToUndo?: (verdict: Verdict) => Promise<string | undefined>,
  ): Promise<Ruling> {
    let verdict = await this.consider(proposal);
    this.obstacle = this.ticket ? undefined : await obstacleToUndo?.(verdict);
    if (this.obstacle) verdict = await this.consider(proposal);
    const { ticket } = this;
    let ruling = byPolicy(proposal.action, verdict);
    if (ticket) {
      await lookAhead();
      ruling = await ticket.ruling;
      if (ruling.isVoid) {
        this.ticket = undefined;
        return this.pass(proposal, lookAhead, obstacleToUndo);
      }
      ruling = await this.confirmAgainstRules(proposal, ruling);
      if (ruling.saved) await lookAhead();
    } else if (this.isUsersOwn && ruling.outcome === 'granted') {
      ruling.by = 'user';
    }
    if (this.denial && ruling.outcome !== 'blocked')
      ruling = { ...ruling, outcome: 'denied', by: 'user', ...this.denial };
    if (isSilence(ruling.outcome)) this.parts.prompts.holdBack(heldBackCall(proposal, ruling.verdict, this.doubt));
    else if (ticket && ruling.outcome === 'granted') this.parts.prompts.release(heldBackCall(proposal, verdict));
    this.record(proposal, ruling);
    return ruling;
  }

  /** Takes back an open request and raises no other. An answer already given stands. */
  close(): void {
    this.isClosed = true;
    this.ticket?.asking.abort();
  }

  /** The user has said no beforehand, which holds even for a call that would not ask. */
  deny(reason: string | undefined): void {
    this.denial = { reason };
    this.close();
  }

  private async offersSmart({ tool, action }: Proposal): Promise<boolean> {
    const { permissions, prompts, config } = this.parts;
    const hasChosen = permissions.mode !== 'manual' || permissions.choices.mode !== null || config.overrides.mode;
    if (action.kind !== 'command' || hasChosen || this.isUsersOwn || this.doubt || !prompts.isAttended) return false;
    if (!permissions.takesCheckpoints || !(await isOfferDue(config))) return false;
    const { decision, sandboxed } = await permissions.judge(tool, action, 'smart');
    return decision === 'allow' && sandboxed;
  }

  /** Why rules that the user has written in the dialog cannot be saved. */
  private async faultIn(rules: string[], proposal: Proposal): Promise<string | undefined> {
    try {
      const trying = rules.map((text) => parseRule(text, 'allow', 'the dialog'));
      const { decision, sandboxed } = await this.judge(proposal, proposal.action, trying);
      return decision === 'ask' && !sandboxed
        ? `Nothing was saved: ${rules.join(', ')} would not allow this call.`
        : undefined;
    } catch (error) {
      return `Nothing was saved. ${messageOf(error)}`;
    }
  }

  private async judge({ tool }: Proposal, action: Action, trying?: Rule[]): Promise<Verdict> {
    const { permissions, variables } = this.parts;
    const carried = this.isUsersOwn ? { ...variables.carried, confined: {} } : variables.carried;
    const verdict = await permissions.judge(tool, action, this.isUsersOwn ? 'manual' : undefined, carried, trying);
    if (verdict.decision === 'deny') return verdict;
    if (!this.doubt) {
      if (!this.obstacle || verdict.decision === 'ask') return verdict;
      // What rules allow needs no checkpoint, and manual mode says which rules those are.
      const { rulesByHand, proposals } = await permissions.judge(tool, action, 'manual', carried);
      return { ...beyondUndo(verdict, this.obstacle), rulesByHand: rulesByHand ?? proposals };
    }
    const findings = [
      { reason: this.doubt, weight: 'grave' as const },
      ...(verdict.decision === 'ask' ? verdict.findings : []),
    ];
    return { ...verdict, decision: 'ask', rule: 'guard', isBypassed: false, findings, proposals: [], rulesByHand: [] };
  }

  private withdraw(): void {
    this.ticket?.asking.abort();
    this.ticket = undefined;
    this.listener.onAsking(false);
  }

  private raise(proposal: Proposal, verdict: Verdict, offersSmart: boolean): Ticket {
    const isOffered = this.parts.prompts.open.some((prompt) => prompt.kind === 'approval' && prompt.offers_smart);
    const asking = new AbortController();
    if (this.isClosed) asking.abort();
    this.listener.onAsking(true);
    const ticket = {
      action: proposal.action,
      doubt: this.doubt,
      isAnswered: false,
      asking,
      ruling: this.ask(proposal, verdict, asking.signal, offersSmart && !isOffered ? { offers_smart: true } : {}),
    };
    const settled = () => {
      if (this.ticket !== ticket) return;
      ticket.isAnswered = true;
      this.listener.onAsking(false);
    };
    // A failure is met again by whoever awaits the ruling.
    ticket.ruling.then(settled, settled);
    return ticket;
  }

  private async ask(proposal: Proposal, verdict: Verdict, signal: AbortSignal, marks: Marks): Promise<Ruling> {
    const { edited } = marks;
    const { action, prepared } = proposal;
    const { prompts, config } = this.parts;
    const request = approvalRequest(proposal, verdict, config.settings['approvals.timeout']);
    const settlement = await prompts.approve(
      { ...request, ...this.parts.permissions.placeOf(request.tool), ...marks },
      signal,
      prepared?.texts && proposedText(prepared),
    );
    if (settlement.outcome !== 'answered') {
      const by = ({ expired: 'timeout', unattended: 'nobody', cancelled: 'user' } as const)[settlement.outcome];
      return { outcome: settlement.outcome, by, action, verdict };
    }

    const { answer } = settlement;
    // If that cannot be saved, the offer merely comes again.
    if (marks.offers_smart) await noteOffered(config).catch(() => {});
    if (answer.kind === 'smart') return { outcome: 'cancelled', by: 'user', action, verdict, isVoid: true };
    if (answer.kind !== 'choice') {
      const changed = await asEdited(proposal, answer);
      const next = await this.judge(proposal, changed.action);
      return next.decision === 'deny'
        ? byPolicy(changed.action, next)
        : this.ask(changed, next, signal, { edited: true });
    }
    const { choice, reason, hunks } = answer;
    if (answer.rest) this.listener.onRestDenied?.(reason);
    if (choice === 'deny') return { outcome: 'denied', by: 'user', action, verdict, reason };
    const rule_problem = answer.rules && (await this.faultIn(answer.rules, proposal));
    if (rule_problem) return this.ask(proposal, verdict, signal, { edited, rule_problem });
    const saved = choice === 'once' ? undefined : await this.save(choice, answer.rules ?? request.rules);
    return {
      outcome: 'granted',
      by: 'user',
      action,
      verdict,
      hunks,
      saved,
      rewritten: edited && action.kind === 'write' ? prepared : undefined,
    };
  }

  private async save(scope: 'session' | 'always', rules: string[]): Promise<string | undefined> {
    try {
      await this.parts.permissions.grants.add(scope, rules);
      return `${scope}: ${rules.join(', ')}`;
    } catch (error) {
      this.parts.notify('warning', `Allowed once, but the rule was not saved. ${messageOf(error)}`);
      return undefined;
    }
  }

  /** A deny rule, or plan mode, may have come into force while the request was open. */
  private async confirmAgainstRules(proposal: Proposal, ruling: Ruling): Promise<Ruling> {
    if (ruling.outcome !== 'granted') return ruling;
    await this.parts.refreshConfig();
    const latest = await this.judge(proposal, ruling.action);
    return latest.decision === 'deny' ? byPolicy(ruling.action, latest) : ruling;
  }

  private record(proposal: Proposal, { outcome, by, action, verdict, reason, hunks, saved }: Ruling): void {
    const notes = [
      action !== proposal.action &&
        !isDeepStrictEqual(action, proposal.action) &&
        `edited from: ${subjectOf(proposal.action)}`,
      reason && `reason: ${reason}`,
      hunks && `hunks: ${hunks.map((index) => index + 1).join(', ')}`,
      saved && `saved for ${saved}`,
    ];
    const { sessionId, config, permissions } = this.parts;
    recordDecision(config.home, {
      session_id: sessionId,
      asker: proposal.asker,
      tool: proposal.tool,
      subject: subjectOf(action),
      cwd: action.kind === 'command' ? action.cwd : proposal.cwd,
      outcome,
      by,
      rule: verdict.isBypassed ? `${verdict.rule} (${permissions.bypass})` : verdict.rule,
      note: notes.filter(Boolean).join('; ') || undefined,
    });
  }
}

async function asEdited(proposal: Proposal, answer: Extract<Answer, { kind: 'edit' | 'rewrite' }>): Promise<Proposal> {
  const { action, prepared } = proposal;
  if (answer.kind === 'edit')
    return action.kind === 'command' ? { ...proposal, action: { ...action, command: answer.command } } : proposal;
  const own = prepared && (await rewritten(prepared, answer.file, answer.text));
  return own ? { ...proposal, action: own.action, prepared: own } : proposal;
}

function byPolicy(action: Action, verdict: Verdict): Ruling {
  return { outcome: verdict.decision === 'deny' ? 'blocked' : 'granted', by: 'policy', action, verdict };
}
