// Finds a server's authorisation server, and holds it to its name (RFC 8414 and RFC 9207), which the SDK does not.
import { discoverOAuthServerInfo, type OAuthServerInfo } from '@modelcontextprotocol/sdk/client/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { isRecord, jsonIn } from '../../../../base/json.js';
import type { Entry } from '../entry.js';
import { Unreached } from '../failures.js';
import { tidy } from '../results.js';

export interface Issuer extends OAuthServerInfo {
  /** Exactly as a login's answer must give it. */
  name: string;
  alwaysNamesItself: boolean;
}

/** For the addresses that metadata is looked up by, where a closing slash makes no difference. */
export function isSameIssuer(one: string, other: string): boolean {
  const plain = (address: string) => (URL.canParse(address) ? new URL(address).href : address).replace(/\/$/, '');
  return plain(one) === plain(other);
}

export async function discoverIssuer(entry: Entry, fetch: FetchLike, resourceMetadataUrl?: URL): Promise<Issuer> {
  let failure: unknown;
  let document: unknown;
  // The SDK passes over a connection that fails, and drops the promise of `iss` from OpenID metadata.
  const fetchFn: FetchLike = async (...request) => {
    if (failure) throw failure;
    const response = await fetch(...request).catch((error: unknown) => Promise.reject((failure = error)));
    if (!response.ok) return response;
    const text = await response.text();
    document = jsonIn(text);
    return new Response(text);
  };
  const found = await discoverOAuthServerInfo(entry.url ?? '', { resourceMetadataUrl, fetchFn });
  const metadata = found.authorizationServerMetadata;
  const expected = entry.oauth.issuer ?? found.authorizationServerUrl;
  const name = metadata?.issuer ?? found.authorizationServerUrl;
  if (!isSameIssuer(name, expected)) {
    const [given, wanted] = [name, expected].map((each) => tidy(each, 150));
    throw new Unreached(
      `Its login service calls itself ${given}, not ${wanted}. If that is right, set it as oauth.issuer in config.yaml.`,
    );
  }
  const isPromised = isRecord(document) && document.authorization_response_iss_parameter_supported === true;
  return { ...found, name, alwaysNamesItself: metadata !== undefined && isPromised };
}

/** Otherwise a code from one service could be handed to another. */
export function checkAnswerIsFrom(issuer: Issuer, answer: URLSearchParams): void {
  const { name, alwaysNamesItself } = issuer;
  const given = answer.getAll('iss');
  // Without metadata, its exact spelling is not known.
  const other = given.find((iss) => (issuer.authorizationServerMetadata ? iss !== name : !isSameIssuer(iss, name)));
  if (other !== undefined)
    throw new Error(`The answer came from ${tidy(other, 150)}, not from ${name}, so it was not used.`);
  if (given.length === 0 && alwaysNamesItself) {
    throw new Error(`The answer lacks the name (iss) that ${name} promises to give, so it was not used.`);
  }
}
