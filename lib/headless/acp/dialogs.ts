import { CreateElicitationResponse } from '@agentclientprotocol/sdk';
import { messageOf } from '../../base/errors.js';
import type { SessionLink } from '../../client/session-link.js';
import { RequestError } from '../../protocol/errors.js';
import type { ApprovalRequest, Prompt, Question } from '../../protocol/shapes.js';
import type { Editor } from './editor.js';
import type { EditorInput } from './input.js';
import type { Thread } from './thread.js';
import {
  answerIn,
  approvalOffers,
  asMessage,
  formFor,
  type Offer,
  questionOffers,
  showApproval,
  type Shown,
  showQuestion,
} from './prompts.js';

interface Open {
  prompt: Prompt;
  /** A `message` is answered by the editor's next one. What is `hidden` only a terminal can answer. */
  way: 'dialog' | 'message' | 'hidden';
  settled: AbortController;
  /** It shows as a call of its own, which must be ended. */
  hasOwnCall?: boolean;
}

/** Puts the engine's prompts to the editor. Whoever answers first, the engine says so, and they are withdrawn. */
export class Dialogs {
  private readonly open = new Map<string, Open>();

  constructor(
    private readonly link: SessionLink,
    private readonly editor: Editor,
    private readonly thread: Thread,
    private readonly cancelTurn: () => void,
  ) {}

  has(way: Open['way']): boolean {
    return this.first(way) !== undefined;
  }

  raise(prompt: Prompt): Open['way'] {
    const known = this.open.get(prompt.prompt_id);
    if (known) return known.way;
    const open = { prompt, way: this.wayFor(prompt), settled: new AbortController() };
    this.open.set(prompt.prompt_id, open);
    if (prompt.kind === 'approval') this.report(this.approve(prompt, open));
    else if (open.way === 'dialog') this.report(this.ask(prompt, open));
    else if (open.way === 'message' || prompt.otherwise) this.thread.say(asMessage(prompt));
    return open.way;
  }

  settle(id: string, isAnswered = false): void {
    const open = this.open.get(id);
    this.open.delete(id);
    open?.settled.abort();
    const status = isAnswered ? 'completed' : 'failed';
    if (open?.hasOwnCall) this.editor.update({ sessionUpdate: 'tool_call_update', toolCallId: id, status });
  }

  keepOnly(prompts: Prompt[]): void {
    for (const id of this.open.keys()) if (!prompts.some(({ prompt_id }) => prompt_id === id)) this.settle(id);
    for (const prompt of prompts) this.raise(prompt);
  }

  /** False if no question was waiting for it any more. */
  async answerWith({ text, attachments }: EditorInput): Promise<boolean> {
    const { kind, prompt_id } = this.first('message')?.prompt ?? {};
    if (!prompt_id) return false;
    if (attachments)
      throw new RequestError('invalid_params', 'A question waits, and its answer cannot have attachments.');
    const answer = kind === 'confirm' ? /^(yes|no)[.!]?$/.exec(text.toLowerCase())?.[1] : text;
    if (!answer) throw new RequestError('invalid_params', 'A question waits; answer yes or no first.');
    return (await this.link.request('clarify.respond', { prompt_id, answer })).status === 'resolved';
  }

  /** So that the editor's own turn does not wait for what it cannot show. */
  declineHidden(): void {
    for (const [prompt_id, { prompt, way }] of this.open) {
      if (way !== 'hidden' || prompt.kind === 'approval') continue;
      this.open.delete(prompt_id);
      // A model without its key fails with words of its own.
      if (prompt.kind === 'secret' && !prompt.topic)
        this.thread.notify('warning', `${prompt.title} is a secret; set it in .env in the Hermes home.`);
      this.report(this.link.request('clarify.respond', { prompt_id, answer: null }));
    }
  }

  private first(wanted: Open['way']): Open | undefined {
    return [...this.open.values()].find(({ way }) => way === wanted);
  }

  private wayFor(prompt: Prompt): Open['way'] {
    if (prompt.kind === 'approval') return 'dialog';
    if (prompt.kind === 'secret' || prompt.topic) return 'hidden';
    if (this.editor.capabilities.elicitation?.form) return 'dialog';
    // A client may allow every permission request unasked, and what loosens takes a person.
    if (prompt.loosens) return prompt.otherwise ? 'hidden' : 'message';
    return questionOffers(prompt) ? 'dialog' : 'message';
  }

  private async approve(request: ApprovalRequest, open: Open): Promise<void> {
    const { prompt_id, tool_id } = request;
    const shown = showApproval(request, this.thread.workspace);
    const call = this.thread.waitingCall(tool_id);
    const choice = await this.choose(open, shown, approvalOffers(request), call?.id).catch(() => undefined);
    if (this.isMoot(open)) return;
    if (choice === 'cancelled') return this.cancelTurn();
    const refusal = { choice: 'deny', reason: 'The editor failed to get an answer.' } as const;
    await this.link.request('approval.respond', { prompt_id, ...(choice ? { choice: choice.answer } : refusal) });
  }

  private async ask(question: Question, open: Open): Promise<void> {
    const answer = await this.answerTo(question, open).catch(() => null);
    if (!this.isMoot(open)) await this.link.request('clarify.respond', { prompt_id: question.prompt_id, answer });
  }

  /** A form comes first, since a client that allows everything unasked does not fill one in. */
  private async answerTo(question: Question, open: Open): Promise<string | null> {
    if (!this.editor.capabilities.elicitation?.form) {
      const choice = await this.choose(open, showQuestion(question), questionOffers(question) ?? []);
      return choice === 'cancelled' ? null : (choice?.answer ?? null);
    }
    const { message, schema } = formFor(question);
    const response = await this.editor.askForm(message, schema, open.settled.signal);
    if (!CreateElicitationResponse.isAccept(response)) return null;
    const answer = answerIn(response.content ?? {}, question);
    return answer || question.kind !== 'confirm' ? answer : null;
  }

  private async choose<Answer>(open: Open, shown: Shown, offers: Offer<Answer>[], callId?: string) {
    const toolCall = { ...shown, toolCallId: callId ?? open.prompt.prompt_id, status: 'pending' } as const;
    open.hasOwnCall = !callId;
    if (!callId) this.editor.update({ ...toolCall, sessionUpdate: 'tool_call' });
    const options = offers.map(({ optionId, name, kind }) => ({ optionId, name, kind }));
    const chosen = await this.editor.askPermission({ toolCall, options }, open.settled.signal);
    return chosen.outcome === 'selected' ? offers.find(({ optionId }) => optionId === chosen.optionId) : chosen.outcome;
  }

  /** With the editor gone, it waits for whoever comes next. */
  private isMoot({ settled }: Open): boolean {
    return settled.signal.aborted || this.editor.isGone;
  }

  private report(answering: Promise<unknown>): void {
    answering.catch((error: unknown) => this.thread.notify('error', messageOf(error)));
  }
}
