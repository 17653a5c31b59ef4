// What a model can be asked for. Where that is not known it is tried, and `Workarounds` takes a refusal.
import type { Route } from '../../config/providers/resolve-route.js';
import { REASONING_LEVELS, type ReasoningLevel } from '../../protocol/conventions.js';
import { claudeRelease } from './catalog/catalog.js';

type Target = Pick<Route, 'api' | 'dialect' | 'apiModel'>;

/** From least to most; empty for a model that does not reason. */
export function levelsOf({ api, dialect, apiModel }: Target): ReasoningLevel[] {
  if (api === 'anthropic_messages') {
    const claude = claudeRelease(apiModel);
    if (!claude) return [];
    return [...belowLow(claude), 'low', 'medium', 'high', ...(claude.version === 4.6 ? [] : ['xhigh' as const]), 'max'];
  }
  if (dialect === 'openrouter') return ['none', 'minimal', 'low', 'medium', 'high', 'xhigh'];
  if (dialect === 'deepseek') return ['none', 'low', 'high', 'max'];
  if (dialect === 'zai') return ['none', 'high'];
  if (dialect !== 'openai' && !/^gpt-(?!oss)/.test(apiModel)) return ['none', 'low', 'medium', 'high'];
  if (/^gpt-[34]|-chat/.test(apiModel)) return [];
  if (/^o\d/.test(apiModel)) return ['low', 'medium', 'high'];
  if (/^gpt-5(-|$)/.test(apiModel)) return ['minimal', 'low', 'medium', 'high'];
  return ['none', 'low', 'medium', 'high', ...(apiModel.startsWith('gpt-5.1') ? [] : ['xhigh' as const])];
}

/** `none` switches Claude's thinking off, and `minimal` keeps it to the pauses between calls. */
function belowLow({ family, version }: { family: string; version: number }): ReasoningLevel[] {
  if (/fable|mythos/.test(family) || (family === 'opus' && version === 5.5)) return [];
  if (family === 'sonnet' && version === 5.5) return ['minimal'];
  return version < 5.5 ? ['none'] : ['none', 'minimal'];
}

/** The level itself, else the next above, else the highest. */
export function levelFor(target: Target, wanted: ReasoningLevel | undefined): ReasoningLevel | undefined {
  if (!wanted) return undefined;
  const levels = levelsOf(target);
  return levels.find((level) => REASONING_LEVELS.indexOf(level) >= REASONING_LEVELS.indexOf(wanted)) ?? levels.at(-1);
}

/** What to try once a level is refused: one step from an extreme, else no level. */
export function levelAfter(target: Target, refused: ReasoningLevel): ReasoningLevel | undefined {
  const levels = levelsOf(target);
  const rank = REASONING_LEVELS.indexOf(refused);
  if (rank < REASONING_LEVELS.indexOf('low')) return levels.find((level) => REASONING_LEVELS.indexOf(level) > rank);
  if (rank <= REASONING_LEVELS.indexOf('high')) return undefined;
  return levels.findLast((level) => REASONING_LEVELS.indexOf(level) < rank);
}

/** Whether a tool can be declared from the start and shown to the model only once a search has found it. */
export function defersTools({ api, apiModel }: Target): boolean {
  return api === 'anthropic_messages' && (claudeRelease(apiModel)?.version ?? 0) >= 4.5;
}

/** Claude's thinking is valid only after the same prefix. Other makers on its API want theirs back regardless. */
export function bindsThinking({ api, apiModel }: Target): boolean {
  return api === 'anthropic_messages' && /claude|opus|sonnet|haiku|fable|mythos/i.test(apiModel);
}

export function hasFastTier({ api, dialect, apiModel }: Target): boolean {
  if (api !== 'anthropic_messages') return dialect === 'openai';
  const { family = '', version = 0 } = claudeRelease(apiModel) ?? {};
  return dialect === 'anthropic' && (family === 'opus' ? version >= 5 : /fable|mythos/.test(family) && version >= 5.2);
}
