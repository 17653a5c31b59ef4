import type { Route } from '../../../config/providers/resolve-route.js';
import { ModelError } from '../model.js';

// People write these in an address, and the clients add them.
const OWN_PATH = { messages: /\/v1(\/messages)?$/, openai: /\/(chat\/completions|responses)$/ };

/** Where a route's requests go, and the headers that they carry. Throws for a key or an address that cannot work. */
export class Connection {
  /** Fit to be shown: without user name, password or query. */
  readonly address: string;
  readonly query: Record<string, string>;
  /** The headers in which this endpoint may want the key, the likeliest first. Only one is ever sent. */
  keyHeaders: string[];
  private readonly ownHeaders: Record<string, string>;

  constructor(
    readonly route: Route,
    readonly apiKey: string | undefined,
  ) {
    const { baseUrl, addressSetting } = route;
    if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey)) {
      throw new ModelError('auth', 'The API key is empty, or holds a space or another character that no key has.');
    }
    if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
      throw new ModelError('rejected', `The model's address is not an http or https URL. Check ${addressSetting}.`);
    }
    const given = Object.entries(route.headers);
    const [unfit] = given.find(([name, value]) => !/^[\w-]+$/.test(name) || /[^ -~]/.test(value)) ?? [];
    if (unfit !== undefined) {
      throw new ModelError('rejected', `The header "${unfit}" holds a character that HTTP forbids. Check config.yaml.`);
    }
    this.ownHeaders = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
    this.keyHeaders = apiKey ? keyHeadersOf(route).filter((name) => !(name in this.ownHeaders)) : [];

    const { origin, pathname, searchParams } = new URL(baseUrl);
    const isMessages = route.api === 'anthropic_messages';
    const path = pathname.replace(/\/*$/, '').replace(isMessages ? OWN_PATH.messages : OWN_PATH.openai, '');
    // Servers put OpenAI's APIs under /v1, which people leave out.
    this.address = origin + (path || (isMessages ? '' : '/v1'));
    this.query = Object.fromEntries(searchParams);
  }

  /** The user's own, and the key in the header of that name. */
  headersWith(keyHeader: string | undefined): Record<string, string> {
    if (!keyHeader) return this.ownHeaders;
    return {
      [keyHeader]: keyHeader === 'authorization' ? `Bearer ${this.apiKey}` : `${this.apiKey}`,
      ...this.ownHeaders,
    };
  }
}

/** Some gateways read only `x-api-key`, and AWS refuses a request that has both. */
function keyHeadersOf({ api, dialect, cloud }: Route): string[] {
  if (cloud) return ['authorization'];
  const isMessages = api === 'anthropic_messages';
  if (dialect === 'azure-foundry') return [isMessages ? 'x-api-key' : 'api-key', 'authorization'];
  return isMessages ? ['authorization', 'x-api-key'] : ['authorization'];
}
