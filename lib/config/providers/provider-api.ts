// Which API is spoken at an address.
import { type Api, isUnder, type KnownProvider, originOf, providerAt } from './known-providers.js';

const API_MODES = new Map<string, Api>([
  ['chat_completions', 'chat_completions'],
  ['openai', 'chat_completions'],
  ['openai_chat', 'chat_completions'],
  ['anthropic_messages', 'anthropic_messages'],
  ['anthropic', 'anthropic_messages'],
  ['codex_responses', 'codex_responses'],
  ['responses', 'codex_responses'],
]);

export interface ApiChoice {
  api: Api;
  /** Responses was our choice and not the user's, at an address that may know only chat completions. */
  isApiAssumed: boolean;
}

export function apiOfMode(mode: string | undefined): Api | undefined {
  return API_MODES.get(mode?.toLowerCase() ?? '');
}

/** The address decides where it leaves no doubt, then `api_mode`, then what the provider usually speaks. */
export function apiAt(
  address: string,
  model: string,
  mode: string | undefined,
  provider: KnownProvider | undefined,
): ApiChoice {
  const host = providerAt(address);
  const path = originOf(address) ? new URL(address).pathname.replace(/\/+$/, '') : '';
  const said = (host?.namesApi && host.api) || (path.endsWith('/anthropic') ? 'anthropic_messages' : apiOfMode(mode));
  const api = said ?? (provider ? usualApi(provider, address, path, model) : 'chat_completions');
  return { api, isApiAssumed: !said && api === 'codex_responses' && !host };
}

function usualApi(provider: KnownProvider, address: string, path: string, model: string): Api {
  const { plan, apiByModel, api = 'chat_completions' } = provider;
  if (plan && isUnder(address, plan.address)) return plan.api;
  if (!provider.address && /\/anthropic\/v1(\/messages)?$/.test(path)) return 'anthropic_messages';
  // Those that speak Messages under a path of its own have chat completions beside it.
  if (providerAt(address) === provider && !isUnder(address, provider.address)) return 'chat_completions';
  return apiByModel?.find(([models]) => models.test(model))?.[1] ?? api;
}
