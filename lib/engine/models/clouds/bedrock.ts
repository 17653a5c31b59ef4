// Claude on Amazon Bedrock. Anthropic's client signs the request and unpacks AWS's event stream.
import { Readable } from 'node:stream';
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk/client';
import type { ClientOptions } from '@anthropic-ai/sdk/client';
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import type { Aws } from '../../../config/providers/clouds.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { messageOf } from '../../../base/errors.js';
import { rememberSecret } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Connection } from '../transport/connection.js';
import { ModelError } from '../model.js';
import { tokenRequest } from './token-request.js';

type Chain = ReturnType<typeof fromNodeProviderChain>;

interface AwsRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  body?: string;
}

/** Each keeps its credentials until they expire. */
const chains = new Map<string, Chain>();

/** In the order of AWS's own tools: a named profile, the variables, the default profile, the machine's role. */
export async function awsCredentials(route: Route, cloud: Aws) {
  const { keys, profile, region } = cloud;
  if (keys && !profile) return keys;
  const identity = JSON.stringify([profile, region, route.proxies]);
  const clientConfig = { region, requestHandler: { handle: (request: AwsRequest) => forward(route, request) } };
  // Without `ignoreCache` it would not see a file that `aws sso login` has just renewed.
  const chain = chains.get(identity) ?? fromNodeProviderChain({ profile, clientConfig, ignoreCache: true });
  chains.set(identity, chain);
  try {
    const found = await chain();
    for (const secret of [found.secretAccessKey, found.sessionToken]) rememberSecret(secret ?? '');
    return found;
  } catch (cause) {
    throw new ModelError('auth', `AWS gave no credentials: ${oneLine(messageOf(cause))}`, { cause });
  }
}

export function forgetAwsCredentials(): void {
  chains.clear();
}

export async function bedrockMessages(
  { route, apiKey }: Connection,
  cloud: Aws,
  options: Pick<ClientOptions, 'baseURL'> & { fetch: typeof fetch },
) {
  const credentials = apiKey ? undefined : await awsCredentials(route, cloud);
  const client = new AnthropicBedrock({
    ...options,
    // This client copies the headers, which takes real ones.
    fetch: async (url, init) => {
      const response = await options.fetch(url, init);
      return Object.assign(response, { headers: new Headers([...response.headers.entries()]) });
    },
    // A key is among the headers already.
    apiKey: null,
    skipAuth: !credentials,
    awsRegion: cloud.region,
    providerChainResolver: credentials && (async () => async () => credentials),
  });
  return client.messages;
}

async function forward(route: Route, { protocol, hostname, port, path, query, method, headers, body }: AwsRequest) {
  const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
  url.search = new URLSearchParams(query).toString();
  const answer = await tokenRequest(route, url, { method, headers, body });
  return { response: { statusCode: answer.status, headers: answer.headers, body: Readable.from(answer.body) } };
}
