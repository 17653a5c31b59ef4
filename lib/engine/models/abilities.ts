// What a model can be asked for. Where that is not known it is tried, and `withConcessions` takes a refusal.
import type { Route } from '../../config/routes.js';
import { REASONING_LEVELS, type ReasoningLevel } from '../../protocol/tuning.js';
import { claudeRelease } from './catalog.js';

type Target = Pick<Route, 'api' | 'dialect' | 'apiModel'>;

/** From least to most; empty for a model that does not reason. */
function levelsOf({ api, dialect, apiModel }: Target): ReasoningLevel[] {
  if (api === 'anthropic_messages') {
    const claude = claudeRelease(apiModel);
    if (!claude) return [];
    const off: ReasoningLevel[] = /fable|mythos/.test(claude.family) ? [] : ['none'];
    return [...off, 'low', 'medium', 'high', ...(claude.version === 4.6 ? [] : ['xhigh' as const]), 'max'];
  }
  if (dialect === 'openrouter') return ['none', 'minimal', 'low', 'medium', 'high', 'xhigh'];
  if (dialect === 'deepseek') return ['none', 'low', 'high', 'max'];
  if (dialect === 'zai') return ['none', 'high'];
  if (dialect !== 'openai') return ['none', 'low', 'medium', 'high'];
  if (/^gpt-[34]|-chat/.test(apiModel)) return [];
  if (/^o\d/.test(apiModel)) return ['low', 'medium', 'high'];
  if (/^gpt-5(-|$)/.test(apiModel)) return ['minimal', 'low', 'medium', 'high'];
  return ['none', 'low', 'medium', 'high', ...(apiModel.startsWith('gpt-5.1') ? [] : ['xhigh' as const])];
}

/** The level itself, else the next above, else the highest. */
export function levelFor(target: Target, wanted: ReasoningLevel | undefined): ReasoningLevel | undefined {
  if (!wanted) return undefined;
  const levels = levelsOf(target);
  return levels.find((level) => REASONING_LEVELS.indexOf(level) >= REASONING_LEVELS.indexOf(wanted)) ?? levels.at(-1);
}

export function hasFastTier({ api, dialect, apiModel }: Target): boolean {
  if (api === 'chat_completions') return dialect === 'openai';
  const { family = '', version = 0 } = claudeRelease(apiModel) ?? {};
  return dialect === 'anthropic' && (family === 'opus' ? version >= 5 : /fable|mythos/.test(family) && version >= 5.2);
}
