// What is known of each model. It goes by family and version, so that a new release works before it is listed anywhere.

export interface ModelFacts {
  /** The name that the API knows. */
  apiId: string;
  contextWindow: number;
  /** What we allow a reply, thinking included; the model may be capable of more. */
  maxOutput: number;
  thinking: 'adaptive' | 'budget' | 'none';
}

const CLAUDE = /^(?:anthropic\/)?(claude-(opus|sonnet|haiku|fable|mythos)-(\d{1,2})(?:[-.](\d{1,2}))?(?:-.+)?)$/i;
/** What a prompt may take, at the least, in these families. */
const WINDOWS: [RegExp, number][] = [
  [/(^|\/)gpt-5(?!.*-chat)/i, 272_000],
  [/(^|\/)(gpt-4\.1|gemini-)/i, 1_000_000],
  [/(^|\/)o[34]\b/i, 200_000],
];

export function claudeRelease(id: string): { name: string; family: string; version: number } | undefined {
  const [, name, family = '', major, minor = '0'] = CLAUDE.exec(id.toLowerCase()) ?? [];
  return name ? { name, family, version: Number(`${major}.${minor}`) } : undefined;
}

export function factsOf(id: string): ModelFacts {
  const claude = claudeRelease(id);
  if (!claude) {
    const contextWindow = WINDOWS.find(([family]) => family.test(id))?.[1] ?? 128_000;
    return { apiId: id, contextWindow, maxOutput: 16_000, thinking: 'none' };
  }
  const apiId = claude.name.replace('.', '-');
  const isAdaptive = claude.version >= 4.6;
  return isAdaptive
    ? { apiId, contextWindow: 1_000_000, maxOutput: 64_000, thinking: 'adaptive' }
    : { apiId, contextWindow: 200_000, maxOutput: 32_000, thinking: 'budget' };
}

export function contextWindowOf(id: string): number {
  return factsOf(id).contextWindow;
}
