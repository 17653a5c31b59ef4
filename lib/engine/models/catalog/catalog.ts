// What is known of each model: what the catalogue lists, else what its family and version suggest, so that a new
// release works before it is listed anywhere.
import { WINDOWS } from './listed-models.js';
import { entryFor } from './model-names.js';

/** Those that are offered without asking the endpoint. */
export const CLAUDE_MODELS = ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-haiku-5-5', 'claude-fable-5-2'];

export interface ModelFacts {
  /** The name that the API knows. */
  apiId: string;
  contextWindow: number;
  /** What we allow a reply, thinking included; the model may be capable of more. */
  maxOutput: number;
  thinking: 'adaptive' | 'budget' | 'none';
}

const CLAUDE =
  /^(?:anthropic\/|.*anthropic\.)?(claude-(opus|sonnet|haiku|fable|mythos)-(\d{1,2})(?:[-.](\d{1,2}))?(?:[-@].+)?)$/;
const USUAL_WINDOW = 128_000;
/** Where the catalogue's figure is not what a prompt may take. */
const CORRECTED: [RegExp, number][] = [
  // It lists these with the larger model, or as they were in their first year.
  [/(^|[/.])(gpt-[5-9].*-chat|deepseek-(chat|reasoner)$)/i, USUAL_WINDOW],
  // It counts the reply too, or a dearer tier that starts here.
  [/(^|[/.])gpt-[5-9]/i, 272_000],
];
const UNLISTED: [RegExp, number][] = [
  [/(^|\/)(gpt-4\.1|gemini-|deepseek-v[4-9]|glm-(5\.[2-9]|[6-9])|kimi-k[3-9])/i, 1_000_000],
  [/(^|\/)o[34]\b/i, 200_000],
];

let listedWindows: Record<string, number> | undefined;

export function claudeRelease(id: string): { name: string; family: string; version: number } | undefined {
  const [, name, family = '', major, minor = '0'] = CLAUDE.exec(id.toLowerCase()) ?? [];
  return name ? { name, family, version: Number(`${major}.${minor}`) } : undefined;
}

export function factsOf(id: string): ModelFacts {
  const listed = entryFor(id, (listedWindows ??= JSON.parse(WINDOWS) as Record<string, number>));
  const claude = claudeRelease(id);
  if (!claude) {
    const byFamily = (table: [RegExp, number][]) => table.find(([family]) => family.test(id))?.[1];
    const contextWindow = byFamily(CORRECTED) ?? listed ?? byFamily(UNLISTED) ?? USUAL_WINDOW;
    return { apiId: id, contextWindow, maxOutput: 16_000, thinking: 'none' };
  }
  // Bedrock wants its own spelling back.
  const apiId = id.includes('anthropic.') ? id : claude.name.replace('.', '-');
  return claude.version >= 4.6
    ? { apiId, contextWindow: listed ?? 1_000_000, maxOutput: 64_000, thinking: 'adaptive' }
    : { apiId, contextWindow: listed ?? 200_000, maxOutput: 32_000, thinking: 'budget' };
}

export function contextWindowOf(id: string): number {
  return factsOf(id).contextWindow;
}
