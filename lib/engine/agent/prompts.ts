import { Countdown } from '../../base/countdown.js';
import { RequestError } from '../../protocol/errors.js';
import type {
  ApprovalChoice,
  ApprovalRequest,
  HeldBack,
  Prompt,
  PromptOutcome,
  Question,
} from '../../protocol/shapes.js';
import { newId } from '../store/sessions/records.js';
import type { Feed } from './feed.js';

const MAX_HELD_BACK = 20;

/** One file of a write. With `hunks`, only those are kept. */
export interface FileChoice {
  path: string;
  hunks?: number[] | undefined;
}

export interface ProposedText {
  read(file: FileChoice): Promise<string>;
  /** Rejects if the file cannot be given this text. */
  check(file: FileChoice, text: string): Promise<unknown>;
}

export type Answer =
  | { kind: 'choice'; choice: ApprovalChoice; reason?: string; hunks?: number[]; rest?: boolean; rules?: string[] }
  /** The mode is now `smart`, so the call is judged again. */
  | { kind: 'smart' }
  | { kind: 'edit'; command: string }
  | { kind: 'rewrite'; file: FileChoice; text: string }
  | { kind: 'question'; text: string | null };

type ApprovalAnswer = Exclude<Answer['kind'], 'question'>;

export type Settlement<Kind extends Answer['kind'] = Answer['kind']> =
  { outcome: 'answered'; answer: Extract<Answer, { kind: Kind }> } | { outcome: Exclude<PromptOutcome, 'answered'> };

export type Unnumbered<Shape extends Prompt> = Omit<Shape, 'prompt_id' | 'execution_generation'>;

/** Whether a prompt ended this way because nobody was there. */
export const isSilence = (outcome: string) => outcome === 'unattended' || outcome === 'expired';

interface OpenPrompt {
  prompt: Prompt;
  text: ProposedText | undefined;
  finish(settlement: Settlement): void;
}

/** Every question to the user waits here, first in, first out, and settles exactly once. */
export class Prompts {
  private readonly waiting: OpenPrompt[] = [];
  private readonly heldBack = new Map<string, HeldBack>();
  private expiry: Countdown | undefined;

  constructor(
    private readonly feed: Feed,
    /** The latest turn, which an answer may name even when the question came after it. */
    private readonly generation: () => number,
  ) {
    feed.onAudienceChange = () => {
      if (!feed.isAttended) for (const prompt of this.open) this.settle(prompt, { outcome: 'unattended' });
      if (feed.isInView !== (this.expiry !== undefined)) this.restartExpiry();
    };
  }

  /** Somebody can answer, now or on coming back. */
  get isAttended(): boolean {
    return this.feed.isAttended;
  }

  get hasAttendant(): boolean {
    return this.feed.hasAttendant;
  }

  get hasHadAttendant(): boolean {
    return this.feed.hasHadAttendant;
  }

  get open(): Prompt[] {
    return this.waiting.map(({ prompt }) => prompt);
  }

  approve(
    request: Unnumbered<ApprovalRequest>,
    signal: AbortSignal,
    text?: ProposedText,
  ): Promise<Settlement<ApprovalAnswer>> {
    return this.raise({ ...request, ...this.number() }, signal, text) as Promise<Settlement<ApprovalAnswer>>;
  }

  ask(question: Unnumbered<Question>, signal: AbortSignal): Promise<Settlement<'question'>> {
    return this.raise({ ...question, ...this.number() }, signal) as Promise<Settlement<'question'>>;
  }

  /** A question that work depends on, so that silence holds the turn back. */
  async askForWork(question: Unnumbered<Question>, signal: AbortSignal): Promise<Settlement<'question'>> {
    const settlement = await this.ask(question, signal);
    if (isSilence(settlement.outcome)) this.holdBack({ kind: 'question', subject: question.question });
    return settlement;
  }

  holdBack(work: HeldBack): void {
    if (this.heldBack.size < MAX_HELD_BACK) this.heldBack.set(work.subject, work);
  }

  /** It was tried again, and this time somebody allowed it. */
  release({ subject }: HeldBack): void {
    this.heldBack.delete(subject);
  }

  /** What has been held back since this was last called. */
  takeHeldBack(): HeldBack[] {
    const taken = [...this.heldBack.values()];
    this.heldBack.clear();
    return taken;
  }

  expire(promptId: string): void {
    for (const prompt of this.open) if (prompt.prompt_id === promptId) this.settle(prompt, { outcome: 'expired' });
  }

  /** False if the prompt has already settled. An answer that does not fit it throws, and leaves it open. */
  answer(promptId: string, answer: Answer): boolean {
    const prompt = this.open.find(({ prompt_id }) => prompt_id === promptId);
    if (!prompt) return false;
    assertFits(prompt, answer);
    this.settle(prompt, { outcome: 'answered', answer });
    return true;
  }

  proposedText(promptId: string): ProposedText {
    const text = this.waiting.find(({ prompt }) => prompt.prompt_id === promptId)?.text;
    if (!text) throw new RequestError('invalid_params', 'No open request of that id has text to edit.', 'prompt_id');
    return text;
  }

  cancelApprovals(): void {
    for (const prompt of this.open) if (prompt.kind === 'approval') this.settle(prompt, { outcome: 'cancelled' });
  }

  touch(promptId: string): void {
    if (this.waiting[0]?.prompt.prompt_id === promptId) this.restartExpiry();
  }

  private number() {
    return { prompt_id: newId(), execution_generation: this.generation() };
  }

  private raise(prompt: Prompt, signal: AbortSignal, text?: ProposedText): Promise<Settlement> {
    if (signal.aborted) return Promise.resolve({ outcome: 'cancelled' });
    if (!this.feed.isAttended) return Promise.resolve({ outcome: 'unattended' });
    return new Promise((resolve) => {
      const cancel = () => this.settle(prompt, { outcome: 'cancelled' });
      signal.addEventListener('abort', cancel);
      const finish = (settlement: Settlement) => {
        signal.removeEventListener('abort', cancel);
        resolve(settlement);
      };
      const position = prompt.kind === 'approval' && (prompt.edited || prompt.rule_problem) ? 0 : this.waiting.length;
      this.waiting.splice(position, 0, { prompt, text, finish });
      if (position === 0) this.restartExpiry();
      if (prompt.kind === 'approval') this.feed.emit({ type: 'approval.request', payload: prompt });
      else this.feed.emit({ type: 'clarify.request', payload: prompt });
    });
  }

  private settle(prompt: Prompt, settlement: Settlement): void {
    const position = this.waiting.findIndex((open) => open.prompt === prompt);
    if (position === -1) return;
    const [settled] = this.waiting.splice(position, 1);
    if (position === 0) this.restartExpiry();

    const { prompt_id, execution_generation } = prompt;
    const payload = { prompt_id, execution_generation, outcome: settlement.outcome };
    const choice = 'answer' in settlement && 'choice' in settlement.answer ? settlement.answer.choice : undefined;
    if (prompt.kind === 'approval') this.feed.emit({ type: 'approval.settled', payload: { ...payload, choice } });
    else this.feed.emit({ type: 'clarify.settled', payload });
    settled?.finish(settlement);
  }

  /** Only the request being read can expire; those behind it have not been shown, and out of view nor has it. */
  private restartExpiry(): void {
    this.expiry?.cancel();
    this.expiry = undefined;
    const prompt = this.waiting[0]?.prompt;
    if (prompt?.kind !== 'approval' || prompt.timeout_s === 0 || !this.feed.isInView) return;
    this.expiry = new Countdown(prompt.timeout_s * 1000, () => this.settle(prompt, { outcome: 'expired' }));
  }
}

function assertFits(prompt: Prompt, answer: Answer): void {
  const misfit = (field: string, problem: string) => new RequestError('invalid_params', problem, field);
  if ((prompt.kind === 'approval') === (answer.kind === 'question')) {
    throw misfit(
      'prompt_id',
      `That prompt is answered by ${prompt.kind === 'approval' ? 'approval' : 'clarify'}.respond.`,
    );
  }
  if (prompt.kind !== 'approval') return;
  if (answer.kind === 'edit' && prompt.action !== 'command') throw misfit('command', 'Only a command can be edited.');
  if (answer.kind === 'smart' && !prompt.offers_smart)
    throw misfit('prompt_id', 'That request does not offer smart mode.');
  if (answer.kind !== 'choice') return;
  if (!prompt.choices.includes(answer.choice)) throw misfit('choice', `The choices are ${prompt.choices.join(', ')}.`);
  if (answer.rules && (answer.choice === 'once' || answer.choice === 'deny'))
    throw misfit('rules', 'Rules go with "session" or "always".');
  if (answer.rest && answer.choice !== 'deny') throw misfit('rest', 'Only a denial can hold for the rest.');
  if (answer.hunks?.some((index) => answer.choice !== 'once' || index >= (prompt.hunks ?? 0))) {
    throw misfit('hunks', `Hunks go with "once", and this request offers ${prompt.hunks ?? 'none'}.`);
  }
}
