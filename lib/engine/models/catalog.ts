// What is known of each model. It goes by family and version, so that a new release works before it is listed anywhere.

export interface ModelFacts {
  /** The name that the API knows. */
  apiId: string;
  contextWindow: number;
  /** What we allow a reply, thinking included; the model may be capable of more. */
  maxOutput: number;
  thinking: 'adaptive' | 'budget' | 'none';
}

const CLAUDE = /^(?:anthropic\/)?(claude-(?:opus|sonnet|haiku|fable|mythos)-(\d{1,2})(?:[-.](\d{1,2}))?(?:-.+)?)$/i;

export function factsOf(id: string): ModelFacts {
  const [, name, major, minor = '0'] = CLAUDE.exec(id) ?? [];
  if (!name) return { apiId: id, contextWindow: 128_000, maxOutput: 16_000, thinking: 'none' };
  const apiId = name.toLowerCase().replace('.', '-');
  const isAdaptive = Number(major) > 4 || (Number(major) === 4 && Number(minor) >= 6);
  return isAdaptive
    ? { apiId, contextWindow: 1_000_000, maxOutput: 64_000, thinking: 'adaptive' }
    : { apiId, contextWindow: 200_000, maxOutput: 32_000, thinking: 'budget' };
}

export function contextWindowOf(id: string): number {
  return factsOf(id).contextWindow;
}
