import type { Api } from '../../config/providers/known-providers.js';
import type { Route } from '../../config/providers/resolve-route.js';
import type { Adapter } from './adapter.js';
import { claudeRelease } from './catalog/catalog.js';
import { Connection } from './transport/connection.js';
import { ModelError, type ModelRequest, type Reply, type StreamOptions } from './model.js';
import { Workarounds } from './workarounds.js';

// How servers that know only chat completions refuse the Responses API, when not by 404.
const WANTS_CHAT = [
  /\bmessages\b.{0,40}(required|missing)|(required|missing).{0,40}\bmessages\b/i,
  /\/responses\b|responses API/i,
  /not implemented|no route|(unsupported|unknown|invalid) (url|path|route|endpoint)/i,
];
// A gateway forbids the paths that it was not set up for.
const NO_SUCH_PATH = [403, 501];

/** Each loads the one SDK that it needs. */
const ADAPTERS: Record<Api, () => Promise<Adapter>> = {
  anthropic_messages: async () => (await import('./anthropic/adapter.js')).messagesAdapter(),
  chat_completions: async () => (await import('./openai/chat/adapter.js')).chatAdapter,
  codex_responses: async () => (await import('./openai/responses/adapter.js')).responsesAdapter,
};

/** One model at one address, with what has been learnt of it. It sends a request once, but for workarounds. */
export class Endpoint {
  private readonly adapter: Promise<Adapter>;
  private readonly workarounds: Workarounds;
  private connection: Connection | undefined;
  private hasAnswered = false;
  /** Takes over for good once the Responses API has proved to be absent. */
  private inPlace: Endpoint | undefined;

  /** Never throws: a key or an address that cannot be used fails the first `stream`, as a refused one would. */
  constructor(
    private readonly route: Route,
    private readonly apiKey: string | undefined,
  ) {
    this.adapter = ADAPTERS[route.api]();
    this.workarounds = new Workarounds(route, async (request, options) => {
      this.connection ??= new Connection(route, apiKey);
      return (await this.adapter)(request, this.connection, options);
    });
  }

  async stream(request: ModelRequest & { contextWindow: number }, options: StreamOptions): Promise<Reply> {
    if (this.inPlace) return this.inPlace.stream(request, options);
    try {
      const reply = await this.workarounds.stream(request, options);
      this.hasAnswered = true;
      return await this.findTextCalls(reply, request, options);
    } catch (error) {
      if (!this.lacksApi(error)) throw error;
      const chat = new Endpoint({ ...this.route, api: 'chat_completions', isApiAssumed: false }, this.apiKey);
      const reply = await chat.stream(request, options);
      this.inPlace = chat;
      return reply;
    }
  }

  private lacksApi(error: unknown): boolean {
    if (!this.route.isApiAssumed || this.hasAnswered || !(error instanceof ModelError)) return false;
    const { isOtherApi, status = 0, detail = '' } = error.details;
    if (isOtherApi || NO_SUCH_PATH.includes(status)) return true;
    return error.kind !== 'auth' && WANTS_CHAT.some((words) => words.test(detail));
  }

  private async findTextCalls(reply: Reply, request: ModelRequest, options: StreamOptions): Promise<Reply> {
    if (this.route.api === 'anthropic_messages' && claudeRelease(this.route.model)) return reply;
    const { withTextCalls } = await import('./tool-calls/in-text.js');
    const read = withTextCalls(reply, request.tools.concat(request.lateTools ?? []));
    if (read.content === reply.content) return read;
    options.onEvent({ type: 'revise' });
    for (const [block, part] of read.content.entries())
      if ('text' in part) options.onEvent({ type: part.type, block, text: part.text });
    return read;
  }
}
