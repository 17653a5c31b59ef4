// The questions of a start with no key and no model, and of `setup`: which provider, its key, and which model. Esc goes back.
import {
  KNOWN_PROVIDERS,
  knownProvider,
  originOf,
  providerAt,
  providerOfKey,
} from '../../../config/providers/known-providers.js';
import { CUSTOM, providerEntries, providerName } from '../../../config/providers/provider-names.js';
import { resolveRoute, type Route, routeAt, routeForKey } from '../../../config/providers/resolve-route.js';
import { messageOf } from '../../../base/errors.js';
import type { Config } from '../../../config/config.js';
import type { Question } from '../../../protocol/shapes.js';
import { listModels } from '../../models/list-models.js';
import { ModelError } from '../../models/model.js';
import type { Prompts, Unnumbered } from '../prompts.js';
import type { Notify } from '../feed.js';
import { enterCloud, withCloudFix } from './cloud-access.js';
import { KEY_SHAPE } from './key-command.js';
import { NO_CHAT_MODEL } from './key-trial.js';
import { findServer } from './local-servers.js';
import { saveModel } from './save-model.js';
import type { ModelKeys } from './keys.js';
import type { ModelChoices } from './choices.js';

const MOST_MODELS_SHOWN = 20;
const SHORTEST_KEY = 16;

interface Offer {
  label: string;
  route: Route;
}

/** Sends the user back to the providers, with these words before the question. */
class Back extends Error {}

interface FirstRunParts {
  config: Config;
  keys: ModelKeys;
  choices: ModelChoices;
  prompts: Prompts;
  notify: Notify;
  /** Where the usual model is served. */
  route: () => Route;
  publishState: () => void;
}

export class FirstRun {
  /** Pasted, but with nothing to say whose it is. */
  private unclaimedKey: string | undefined;

  constructor(
    private readonly parts: FirstRunParts,
    private readonly signal: AbortSignal,
  ) {}

  /** True once there is a model to talk to. */
  async run(): Promise<boolean> {
    for (let complaint = ''; ;) {
      const offers = await this.offers();
      const answer = await this.askForProvider(offers, complaint);
      if (answer === undefined) return false;
      try {
        await this.follow(answer, offers);
        return true;
      } catch (error) {
        if (!(error instanceof Back)) throw error;
        complaint = error.message;
      }
    }
  }

  private get config() {
    return this.parts.config;
  }

  private get keys() {
    return this.parts.keys;
  }

  /** Those that can be used at once come first. */
  private async offers(): Promise<Offer[]> {
    const { config, keys, signal } = this;
    const { model } = this.parts.route();
    const entries = providerEntries(config);
    const names = new Set([...entries.keys(), ...KNOWN_PROVIDERS.map(({ name }) => name)]);
    const offerOf = async (provider: string) => {
      const route = resolveRoute(config, { provider, model });
      const isLocal = knownProvider(provider)?.isLocal;
      const server = isLocal ? await findServer(route, signal) : undefined;
      const hasKey = !isLocal && keys.known(route) !== undefined;
      const isOwn = !isLocal && entries.get(provider)?.base_url !== undefined;
      const label = (isOwn ? provider : route.title) + (server ? ' (running)' : hasKey ? ' (has key)' : '');
      return { label, route, rank: server ? 0 : hasKey || isOwn ? 1 : 2 };
    };
    const offers = await Promise.all([...names].filter((name) => entries.get(name)?.enabled !== false).map(offerOf));
    const other = { label: 'Another address…', route: routeAt(config, CUSTOM, model, undefined) };
    return [...offers.toSorted((one, another) => one.rank - another.rank), other];
  }

  private async askForProvider(offers: Offer[], complaint: string): Promise<string | undefined> {
    const request = this.unclaimedKey
      ? 'Whose key is that? Choose its provider.'
      : `Paste an API key, or choose a provider. A key is tried, then saved to ${this.config.home.env}.`;
    const choices = offers.map(({ label }) => label);
    const question = `${complaint} ${request}`.trim();
    return this.ask({ kind: 'secret', topic: 'api_key', title: 'Provider and API key', question, choices });
  }

  /** The answer is a choice, a key, or both on a line each. A choice may also be typed, as its number or name. */
  private async follow(answer: string, offers: Offer[]): Promise<void> {
    const [first = '', second] = answer.split('\n').map((line) => line.trim());
    const chosen = offers.find(
      ({ label, route }, index) =>
        [label, route.title, `${index + 1}`].some((name) => name.toLowerCase() === first.toLowerCase()) ||
        route.provider === providerName(this.config, first),
    );
    const { unclaimedKey } = this;
    this.unclaimedKey = undefined;
    // Most local servers take any text for a key. One that wants a key says so.
    if (chosen)
      return this.setUp(chosen, knownProvider(chosen.route.provider)?.isLocal ? undefined : (second ?? unclaimedKey));

    const usual = this.parts.route();
    const owner = providerOfKey(first)?.name;
    // Nothing says what a gateway's keys look like.
    const isUsual = owner ? owner === usual.dialect : !providerAt(usual.baseUrl)?.keyPrefix;
    if (isUsual) return this.takeKey(usual, first);
    const offer = offers.find(({ route }) => owner && route.provider === owner);
    if (offer) return this.setUp(offer, first);
    if (!KEY_SHAPE.test(first) || first.length < SHORTEST_KEY) throw new Back('That is neither a key nor a provider.');
    this.unclaimedKey = first;
    throw new Back();
  }

  private async setUp(offer: Offer, key: string | undefined): Promise<void> {
    const { keys, signal, config } = this;
    const { provider, model } = offer.route;
    const address = offer.route.baseUrl ? undefined : await this.askForAddress(offer.route);
    let route = address ? routeAt(config, provider, model, address) : offer.route;
    if (route.problem) throw new Back(`${route.problem}.`);
    if (knownProvider(provider)?.isLocal) {
      const server = await findServer(route, signal);
      if (!server) throw new Back(`${route.title} does not answer at ${originOf(route.baseUrl)}. Start it first.`);
      route = server;
    }

    const isKeyNew = key !== undefined || keys.isMissing(route) || !(await this.hasCloudLogin(route));
    if (key) await this.takeKey(route, key);
    else if (isKeyNew && !(await keys.ask(route, signal))) throw new Back();
    await this.save(provider, await this.askForModel(route, await this.modelsAt(route, isKeyNew)), address);
  }

  /** False where a key can stand in for the login that is lacking. */
  private async hasCloudLogin(route: Route): Promise<boolean> {
    try {
      if (route.cloud && !this.keys.known(route)) await enterCloud(route, this.signal);
      return true;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (route.cloud?.kind === 'bedrock') return false;
      throw new Back(withCloudFix(route, error).message);
    }
  }

  private async takeKey(route: Route, key: string): Promise<void> {
    const complaint = await this.keys.offer(route, key, this.signal);
    if (complaint) throw new Back(complaint);
  }

  private async askForAddress({ provider }: Route): Promise<string> {
    const example = provider === CUSTOM ? 'http://127.0.0.1:5000/v1' : 'https://NAME.openai.azure.com/openai/v1';
    for (let complaint = ''; ; complaint = 'That is not an http or https address. ') {
      const question = `${complaint}What is the endpoint's address? For example: ${example}`;
      // Whoever answers decides where every later conversation goes.
      const address = await this.ask({ kind: 'clarify', topic: 'model', title: 'Address', question, loosens: true });
      if (address === undefined) throw new Back();
      if (originOf(address) && !/\s/.test(address)) return address;
    }
  }

  /** Empty where the endpoint has no list. */
  private async modelsAt(route: Route, isKeyNew: boolean): Promise<string[]> {
    const { keys, signal } = this;
    try {
      const key = (await keys.find(route, signal))?.key;
      const names = (await listModels(routeForKey(route, key), key, signal))
        .filter((name) => !NO_CHAT_MODEL.test(name))
        .map((name) => (route.dialect === 'gemini' ? name.replace(/^models\//, '') : name));
      // A maker lists its whole history, in no order.
      const maker = providerAt(route.baseUrl);
      const version = (name: string) => Number(maker?.serves?.test(name) && /\d(\.\d)?/.exec(name)?.[0]) || 0;
      return maker?.vendor ? names.toSorted((one, other) => version(other) - version(one)) : names;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // A key that has just passed its trial may still lack the right to list.
      if (isKeyNew || (error.kind !== 'auth' && error.details.status)) return [];
      if (error.kind !== 'auth' || route.key.command) throw new Back(error.message);
      const source = keys.known(route)?.source;
      if (!(await keys.ask(route, signal, source && `The API key was refused. It came from ${source}`)))
        throw new Back();
      return this.modelsAt(route, true);
    }
  }

  private async askForModel({ cloud }: Route, models: string[]): Promise<string> {
    const example = cloud ? ` For example: ${cloud.kind === 'bedrock' ? 'us.anthropic.' : ''}claude-sonnet-4-6` : '';
    if (models.length === 1 && models[0]) return models[0];
    for (let [part, fitting] = ['', models]; ;) {
      const hidden = fitting.length - MOST_MODELS_SHOWN;
      const more = hidden > 0 ? ` To search ${hidden} more, answer with a part of the name.` : '';
      const question =
        models.length > 0 ? `Which model?${more}` : `No models are listed there. Which is its name?${example}`;
      const choices = fitting.slice(0, MOST_MODELS_SHOWN);
      const answer = await this.ask({ kind: 'clarify', topic: 'model', title: 'Model', question, choices });
      if (answer === undefined) throw new Back();
      const words = answer.toLowerCase().split(/\s+/);
      const found = models.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
      const isName = models.includes(answer) || found.length === 0 || answer === part;
      if (isName && KEY_SHAPE.test(answer)) return answer;
      [part, fitting] = [answer, found.length > 0 ? found : models];
    }
  }

  private async save(provider: string, model: string, address: string | undefined): Promise<void> {
    const { config, choices, notify, publishState } = this.parts;
    try {
      await saveModel(config, { provider, model }, address);
      if (choices.named.model ?? choices.named.provider) choices.choose(model, provider);
      notify('info', `Using ${model} (${provider}), as saved in ${config.home.config}. /model changes it.`);
    } catch (error) {
      if (address) throw new Back(messageOf(error));
      choices.choose(model, provider);
      notify('warning', `${model} (${provider}) holds for this session only: ${messageOf(error)}`);
    }
    publishState();
  }

  private async ask(question: Unnumbered<Question>): Promise<string | undefined> {
    const settlement = await this.parts.prompts.ask(question, this.signal);
    return settlement.outcome === 'answered' ? settlement.answer.text?.trim() : undefined;
  }
}
