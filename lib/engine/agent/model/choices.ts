import type { ReasoningLevel, ServiceTier } from '../../../protocol/conventions.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { lastEntry } from '../conversation.js';

export interface NamedModel {
  model?: string;
  provider?: string;
}

export interface Tuning {
  reasoning?: ReasoningLevel;
  tier?: ServiceTier;
}

/** What the user chose for one session, in place of the settings. */
export class ModelChoices {
  /** For the next turn alone. Not stored. */
  once: { named: NamedModel; reasoning?: ReasoningLevel } | undefined;
  /** From `--max-turns`. Not stored. */
  maxRounds: number | undefined;
  named: NamedModel;
  tuning: Tuning;

  constructor(private readonly log: SessionLog) {
    const { model, provider } = lastEntry(log.entries, 'model') ?? {};
    const { reasoning, tier } = lastEntry(log.entries, 'tuning') ?? {};
    this.named = { model, provider };
    this.tuning = { reasoning, tier };
  }

  choose(model: string, provider: string | undefined): void {
    this.once = undefined;
    if (model === this.named.model && provider === this.named.provider) return;
    this.named = { model, provider };
    this.log.append({ type: 'model', model, provider });
  }

  /** An undefined value goes back to the settings. */
  tune(changes: Tuning): void {
    this.tuning = { ...this.tuning, ...changes };
    this.log.append({ type: 'tuning', ...this.tuning });
  }
}
