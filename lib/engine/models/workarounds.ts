// An endpoint that refuses an optional part of a request would refuse every later request too. So that part is given
// up, in the open, and stays out for as long as the endpoint is in use.
import type { Api } from '../../config/providers/known-providers.js';
import type { Route } from '../../config/providers/resolve-route.js';
import type { ReasoningLevel } from '../../protocol/conventions.js';
import { bindsThinking, levelAfter } from './abilities.js';
import type { AdapterRequest, Workaround } from './adapter.js';
import { quote } from './transport/failures.js';
import { fitImages } from './images/fit.js';
import { isThought } from './history.js';
import { type Message, ModelError, type Reply, type StreamOptions } from './model.js';
import type { Image } from '../store/sessions/blocks.js';

type Request = Omit<AdapterRequest, 'workarounds'>;

const BAD_REQUEST = [400, 413, 422];
const ABOUT_IMAGES = /image|\bvision|multi-?modal|mmproj/i;
const ABOUT_SPEED = /speed|fast.mode|service.tier/i;
const ABOUT_LEVEL =
  /effort|reasoning(?!_content|_details)|thinking\.type|support.{0,20}thinking|thinking.{0,30}support/i;
const ABOUT_THOUGHTS: Record<Api, RegExp> = {
  anthropic_messages: /signature|thinking\W+block|bound to a different conversation/i,
  codex_responses: /encrypted.content|type 'reasoning'|'reasoning' item|\brs_/i,
  chat_completions: /reasoning_(content|details)|messages.*reasoning|signature/i,
};

/** For each API: the words of a refusal, what answers it, and what the user is told. */
const KNOWN_REFUSALS: Record<Api, [RegExp, Workaround, remedy: string][]> = {
  anthropic_messages: [[/defer_loading|tool_reference/, 'no_deferred_tools', 'Going on without deferred tools']],
  codex_responses: [
    [/reasoning.summar|parameter: 'reasoning'/i, 'no_summary', 'Going on without summaries of its reasoning'],
    [/^include|encrypted content is not supported/i, 'no_encrypted_reasoning', 'Going on without encrypted reasoning'],
    [/prompt_cache_key/, 'no_cache_key', 'Going on without a cache key'],
  ],
  chat_completions: [
    [/stream_options/, 'no_usage', 'Going on without a count of tokens'],
    [/reasoning_content.*(missing|must be passed)/i, 'empty_reasoning', 'Sending that field from now on'],
    [/function tools with reasoning_effort/i, 'no_reasoning_with_tools', 'Going on with reasoning off'],
  ],
};

/** What one request leaves out on trial. It is blamed only if the request passes without it. */
interface Trial {
  images: Image[];
  voidsThoughts: boolean;
}

export class Workarounds {
  private readonly inUse = new Set<Workaround>();
  private readonly refusedLevels = new Set<ReasoningLevel>();
  private readonly acceptedImages = new WeakSet<Image>();
  private readonly refusedImages = new WeakSet<Image>();
  private thoughtRefusalsInARow = 0;

  constructor(
    private readonly route: Route,
    private readonly send: (request: AdapterRequest, options: StreamOptions) => Promise<Reply>,
  ) {}

  async stream(
    given: Request,
    options: StreamOptions,
    trial: Trial = { images: [], voidsThoughts: false },
  ): Promise<Reply> {
    const { messages, sent } = fitImages(this.withValidThoughts(given.messages, trial), {
      isRefused: (image) => this.refusedImages.has(image) || trial.images.includes(image),
      bindsThinking: bindsThinking(this.route),
    });
    const isFast = given.isFast && !this.inUse.has('no_fast_tier');
    const request = { ...given, messages, reasoning: this.levelFor(given), isFast, workarounds: this.inUse };
    try {
      const reply = await this.send(request, options);
      for (const image of sent) this.acceptedImages.add(image);
      for (const image of trial.images) this.refusedImages.add(image);
      if (messages.some(hasThought)) this.thoughtRefusalsInARow = 0;
      return trial.voidsThoughts ? { ...reply, voidsThoughts: true } : reply;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const next = { ...trial };
      const remedy = this.adapt(error, request) ?? this.suspect(error, request, sent, next);
      if (!remedy) throw error;
      const words = error.details.detail ? `: ${quote(error.details.detail)}` : '';
      options.onEvent({ type: 'retry', reason: `${this.route.model} refused a request${words}. ${remedy}.` });
      return this.stream(given, options, next);
    }
  }

  private levelFor({ reasoning, tools }: Request): ReasoningLevel | undefined {
    let level = tools.length > 0 && this.inUse.has('no_reasoning_with_tools') ? 'none' : reasoning;
    while (level && this.refusedLevels.has(level)) level = levelAfter(this.route, level);
    return level;
  }

  private withValidThoughts(messages: Message[], trial: Trial): Message[] {
    // A signature can be refused for its history's sake. A field that a chat server does not know stays unknown.
    const patience = this.route.api === 'chat_completions' ? 1 : 2;
    const firstValid =
      trial.voidsThoughts || this.thoughtRefusalsInARow >= patience
        ? messages.length
        : messages.findLastIndex((message) => message.role === 'assistant' && message.voidsThoughts);
    return messages.map((message, index) =>
      index < firstValid && message.role === 'assistant'
        ? { ...message, content: message.content.filter((block) => !isThought(block)) }
        : message,
    );
  }

  /** Changes all later requests, if the refusal names a setting. Gives the words for the change. */
  private adapt(error: ModelError, request: AdapterRequest): string | undefined {
    if (!isBadRequest(error)) return undefined;
    const words = wordsOf(error);
    const isNew = ([pattern, workaround]: [RegExp, Workaround, string]) =>
      pattern.test(words) && !this.inUse.has(workaround);
    const [, workaround, remedy] = KNOWN_REFUSALS[this.route.api].find(isNew) ?? [];
    if (workaround) {
      this.inUse.add(workaround);
      return remedy;
    }
    if (request.isFast && ABOUT_SPEED.test(words)) {
      this.inUse.add('no_fast_tier');
      return 'Going on without the fast tier';
    }
    if (!request.reasoning || !ABOUT_LEVEL.test(words) || ABOUT_THOUGHTS[this.route.api].test(words)) return undefined;
    this.refusedLevels.add(request.reasoning);
    const level = this.levelFor(request);
    return `Going on ${level ? `with the reasoning level ${level}` : `without the reasoning level ${request.reasoning}`}`;
  }

  /** Adds to the trial, if the refusal may be about something in the conversation. Gives the words for that. */
  private suspect(error: ModelError, request: AdapterRequest, sent: Image[], trial: Trial): string | undefined {
    const words = wordsOf(error);
    if (isBadRequest(error) && ABOUT_THOUGHTS[this.route.api].test(words) && request.messages.some(hasThought)) {
      this.thoughtRefusalsInARow++;
      trial.voidsThoughts = true;
      return 'Going on without its earlier thinking';
    }
    const { status = 0 } = error.details;
    // For a model without vision, OpenRouter answers 404 and local servers 500.
    const blamesImages = status === 413 || ([404, 500].includes(status) && ABOUT_IMAGES.test(words));
    if (sent.length === 0 || !(isBadRequest(error) || blamesImages)) return undefined;
    const fresh = sent.filter((image) => !this.acceptedImages.has(image));
    trial.images = [...trial.images, ...(fresh.length > 0 ? fresh : sent)];
    return 'Going on without images';
  }
}

const hasThought = (message: Message) => message.role === 'assistant' && message.content.some(isThought);
const isBadRequest = ({ kind, details }: ModelError) =>
  kind === 'rejected' && BAD_REQUEST.includes(details.status ?? 0);
const wordsOf = ({ details }: ModelError) => `${details.param ?? ''} ${details.detail ?? ''}`.trim();
