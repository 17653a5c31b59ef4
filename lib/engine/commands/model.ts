import { howToSaveKey } from '../../config/providers/credentials.js';
import { KNOWN_PROVIDERS } from '../../config/providers/known-providers.js';
import { modelsOf, providerEntries } from '../../config/providers/provider-names.js';
import { resolveRoute, type Route, routeForKey } from '../../config/providers/resolve-route.js';
import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import type { Directive, Picker } from '../../protocol/shapes.js';
import { helpFor, misuse } from '../../protocol/commands.js';
import { columns } from '../../base/columns.js';
import { located } from '../agent/model/local-servers.js';
import type { NamedModel } from '../agent/model/choices.js';
import { saveModel } from '../agent/model/save-model.js';
import type { Session } from '../agent/session/session.js';
import { listModels } from '../models/list-models.js';
import { CLAUDE_MODELS } from '../models/catalog/catalog.js';
import { ModelError } from '../models/model.js';
import type { CommandCall, CommandHandler } from './command.js';
import { describeLevel } from './tuning.js';

const MOST_LISTED = 1000;

type Option = Picker['options'][number];

export const model: CommandHandler<'model'> = async (call) => {
  const { session } = call;
  const { name, provider, reasoning: level, once, global, refresh } = call.args;
  if ([once, call.args.session, global, refresh].filter(Boolean).length > 1 || (refresh && name))
    throw misuse(
      'model',
      '',
      'Give at most one of --once, --session, --global and --refresh, and no name with the last.',
    );
  if (session.services.demoModel) return 'The demo has only its script. Quit and run hermes-tui for a real model.';
  if (refresh) return present(session, await offeredByEndpoint(call, provider));
  if (!name && !provider && !level && !global) return present(session, configured(session));

  const { config } = session.services;
  const { choices, route: before } = session.model;
  const route = name || provider ? routeFor(session, { model: name, provider }) : before;
  if (route.problem) throw misuse('model', '', `${route.problem}.`);
  // An alias is kept by name, since it may bring an address and a key of its own.
  const chosen = name ?? (provider ? undefined : (choices.named.model ?? config.settings['model.default']));
  const alias = config.settings.model_aliases[chosen ?? ''];
  const named = {
    model: chosen ?? route.model,
    provider: alias?.provider || alias?.base_url ? provider : route.provider,
  };

  if (global) {
    await saveModel(config, named);
    if (level) await saveSetting(config, 'agent.reasoning_effort', level);
  }
  if (once) choices.once = { named, reasoning: level };
  else {
    choices.choose(named.model, named.provider);
    if (level) choices.tune({ reasoning: level });
  }
  session.publishState();
  const span = once ? 'for the next turn' : global ? 'for this session and new ones' : 'for this session';
  return [
    `Using ${route.model} (${route.provider}) ${span}.`,
    ...(level ? [describeLevel(session)] : []),
    ...(session.model.keys.isMissing(route) ? [`Its key, ${route.key.variables[0]}, is asked for when you send.`] : []),
  ].join(' ');
};

function routeFor({ services, model: access }: Session, named: NamedModel): Route {
  const { route, keys } = access;
  const isStuck = route.problem !== undefined || keys.isMissing(route);
  return resolveRoute(services.config, named, isStuck ? 'auto' : route.provider);
}

function optionFor({ model: name, provider }: Route, current: Route): Option {
  const isCurrent = name === current.model && provider === current.provider;
  return { label: name, detail: provider, command: `/model ${name} --provider ${provider}`, current: isCurrent };
}

function configured({ services: { config }, model: { route: current, keys } }: Session): Option[] {
  const own = [...providerEntries(config)].flatMap(([provider, entry]) =>
    modelsOf(entry).map((name) => resolveRoute(config, { model: name, provider })),
  );
  const claude = CLAUDE_MODELS.map((name) => resolveRoute(config, { model: name, provider: 'anthropic' }));
  const fallbacks = config.settings.fallback_providers.flatMap((spec) =>
    spec.base_url ? [] : resolveRoute(config, spec),
  );
  const routes = [resolveRoute(config), ...own, ...fallbacks, ...claude.filter((route) => !keys.isMissing(route))];
  const aliases = Object.keys(config.settings.model_aliases).map((alias): Option => {
    const route = resolveRoute(config, { model: alias });
    return {
      ...optionFor(route, current),
      label: alias,
      detail: `${route.model}, ${route.provider}`,
      command: `/model ${alias}`,
    };
  });
  const keyed = KNOWN_PROVIDERS.filter(({ keyVariables }) => keyVariables.some((variable) => config.env[variable]));
  const listings = [
    ...(current.problem ? [] : [current.provider]),
    ...providerEntries(config).keys(),
    ...keyed.map(({ name }) => name),
  ]
    .filter((provider) => !resolveRoute(config, { model: current.model, provider }).problem)
    .map((provider): Option => ({
      label: 'more…',
      detail: `ask ${provider} for its models`,
      command: `/model --refresh --provider ${provider}`,
    }));
  const usable = [...(aliases.some((alias) => alias.current) ? [] : [current]), ...routes].filter(
    ({ problem }) => !problem,
  );
  const options = [...aliases, ...usable.map((route) => optionFor(route, current)), ...listings];
  return [...new Map(options.map((option) => [option.command, option])).values()];
}

async function offeredByEndpoint({ session, signal }: CommandCall, provider: string | undefined): Promise<Option[]> {
  const { route: current, keys } = session.model;
  const isCurrent = !provider || provider === current.provider;
  const route = isCurrent ? current : resolveRoute(session.services.config, { model: current.model, provider });
  if (route.problem) throw badArguments(`${route.problem}. Name another with --provider.`);
  if (keys.isMissing(route) && !(await keys.ask(route, signal)))
    throw badArguments(`${route.title} needs a key; ${howToSaveKey(route.key.variables[0])}.`);
  try {
    const key = (await keys.find(route, signal))?.key;
    const names = await listModels(routeForKey(await located(route, signal), key), key, signal);
    return names.slice(0, MOST_LISTED).map((name) => optionFor({ ...route, model: name }, current));
  } catch (error) {
    if (signal.aborted) throw badArguments('Interrupted before the models were listed.');
    throw error instanceof ModelError ? badArguments(error.message) : error;
  }
}

function present({ model: { route } }: Session, options: Option[]): Directive {
  const heading = route.problem ? `${route.problem}.` : `The model is ${route.model} (${route.provider}).`;
  const rows = options.map(({ current, command }) => [current ? '*' : ' ', command]);
  if (options.length === 0) return { type: 'exec', output: `${heading} No other is listed. ${helpFor('model')}` };
  return { type: 'exec', output: `${heading}\n\n${columns(rows)}`, picker: { title: 'Model', options } };
}

export const login: CommandHandler<'login'> = async ({ session, args: { provider = '', setup }, signal, caller }) => {
  // What follows the command shows on the screen and in its history, so a key must never be typed there.
  if (provider.length > 40 || /\s/.test(provider))
    throw badArguments('Use /login or /login PROVIDER; it then asks for the key in private.');
  if (!caller.attends) return `Nobody can type a key here. To save one, ${howToSaveKey()}.`;
  const { model } = session;
  if (!session.services.demoModel && (setup || (!provider && model.isFirstRun)))
    return (await model.askFirstRun(signal)) ? 'The model is ready.' : 'No model was chosen.';
  return (await model.askForKey(signal, provider || undefined)) ? 'The key is saved.' : 'No key was saved.';
};
