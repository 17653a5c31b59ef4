import type { SessionEvent } from '../../../protocol/events.js';
import type { Prompt } from '../../../protocol/shapes.js';
import type { Prompts } from '../../agent/prompts.js';
import type { Notify } from '../../agent/feed.js';
import type { OpenedSession } from '../feature.js';

/** Where a card's prompts are shown. */
export interface Audience {
  prompts: Prompts;
  notify: Notify;
}

/**
 * Shows a card's prompts in the session that dispatched it. They stay open in the card's own session too, so one that
 * is dismissed here goes on waiting. Those of a card that no screen dispatched expire with nobody attached.
 */
export class Relay {
  private readonly shown = new Map<string, AbortController>();
  private readonly deadlines = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly worker: OpenedSession,
    private readonly dispatcher: Audience,
    private readonly name: string,
    private readonly patienceMs: number,
  ) {}

  hear({ type, payload }: SessionEvent): void {
    if (type === 'approval.request' || type === 'clarify.request') {
      const { prompt_id } = payload;
      if (this.patienceMs > 0)
        this.deadlines.set(
          prompt_id,
          setInterval(() => this.expireIfDeserted(prompt_id), this.patienceMs),
        );
      void this.show(payload);
    }
    if (type === 'approval.settled' || type === 'clarify.settled') {
      clearInterval(this.deadlines.get(payload.prompt_id));
      this.deadlines.delete(payload.prompt_id);
      this.shown.get(payload.prompt_id)?.abort();
    }
  }

  offerPrompts(): void {
    for (const prompt of this.worker.prompts.open) void this.show(prompt);
  }

  withdraw(): void {
    for (const withdrawal of this.shown.values()) withdrawal.abort();
    for (const deadline of this.deadlines.values()) clearInterval(deadline);
  }

  private expireIfDeserted(promptId: string): void {
    const { prompts } = this.worker;
    if (!prompts.hasAttendant && !this.dispatcher.prompts.hasHadAttendant) prompts.expire(promptId);
  }

  private async show(prompt: Prompt): Promise<void> {
    const { worker, dispatcher, name, shown } = this;
    if (shown.has(prompt.prompt_id)) return;
    const withdrawal = new AbortController();
    shown.set(prompt.prompt_id, withdrawal);
    prompt = { ...prompt, relayed_from: worker.id };
    const settlement = await (prompt.kind === 'approval'
      ? dispatcher.prompts.approve({ ...prompt, asker: `${name} › ${prompt.asker}` }, withdrawal.signal)
      : dispatcher.prompts.ask({ ...prompt, title: `${name}: ${prompt.title}` }, withdrawal.signal));
    shown.delete(prompt.prompt_id);
    if (settlement.outcome === 'answered') worker.prompts.answer(prompt.prompt_id, settlement.answer);
    else if (settlement.outcome === 'expired' && !worker.prompts.hasAttendant) worker.prompts.expire(prompt.prompt_id);
    else if (!withdrawal.signal.aborted) {
      const ways = `/kanban dispatch asks again here; so does "hermes-tui attach ${worker.id}"`;
      dispatcher.notify('warning', `The ${name} still waits for your answer. ${ways}.`);
    }
  }
}
