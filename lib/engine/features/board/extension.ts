import type { Extension } from '../../agent/session/extension.js';

/** The cards that this session dispatched and that still run. Each can show its open prompts here again. */
export class DispatchedCards implements Extension {
  readonly running = new Set<{ offerPrompts(): void }>();

  wake(): void {
    for (const card of this.running) card.offerPrompts();
  }

  hasWork(): boolean {
    return this.running.size > 0;
  }
}
