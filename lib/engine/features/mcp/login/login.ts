// The authorisation-code flow. Its listener is the only port that the program ever opens, and only while this runs.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { timeLimit } from '../../../../base/waiting.js';
import { codeOf } from '../../../../base/errors.js';
import { fetchFor } from '../connection/fetch.js';
import type { ServerContext } from '../entry.js';
import { checkAnswerIsFrom, discoverIssuer, type Issuer } from './issuer.js';
import { type Challenge, type Login, loginsFile, storedFor, unionOf } from './oauth.js';

type Target = Pick<ServerContext, 'name' | 'entry' | 'config'>;

interface Voice {
  show(address: URL): void;
  warn: (message: string) => void;
}

interface Attempt {
  listener: Server;
  redirect: URL;
  voice: Voice;
  signal: AbortSignal;
  stored: ReturnType<typeof storedFor>;
}

class LoginRefused extends Error {}

/** An earlier login stays until this one has succeeded. */
export async function logIn(target: Target, voice: Voice): Promise<void> {
  const { name, entry, config } = target;
  const { url, oauth } = entry;
  if (!url) throw new Error(`${name} is a local program, which needs no login; give it keys under env.`);
  const redirect = new URL(oauth.redirect_uri ?? `http://127.0.0.1:${oauth.redirect_port}/callback`);
  const file = loginsFile(config.home, voice.warn);
  const stored = storedFor(file.read(), name, url);
  const listener = await listenAt(redirect);
  const signal = timeLimit(oauth.timeout * 1000);
  try {
    const login = await authorize(target, url, { listener, redirect, voice, signal, stored });
    await file.update(({ logins, challenges }) => {
      logins[name] = login;
      delete challenges[name];
    });
  } catch (error) {
    // A scope that cannot be had must not spoil every later login.
    if (error instanceof LoginRefused && stored.challenge)
      await file.update(({ challenges }) => delete challenges[name]);
    throw signal.aborted ? new Error(`The login was not finished within ${oauth.timeout} s; run it again.`) : error;
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}

/** Fills in the port that it got. */
async function listenAt(redirect: URL): Promise<Server> {
  if (redirect.protocol !== 'http:' || !['127.0.0.1', 'localhost'].includes(redirect.hostname)) {
    throw new Error(
      'oauth.redirect_uri must start with http://127.0.0.1 or http://localhost; correct it in config.yaml.',
    );
  }
  const listener = createServer().listen(Number(redirect.port || 80), '127.0.0.1');
  await once(listener, 'listening').catch((error: unknown) => {
    throw new Error(`Cannot listen at ${redirect.host} (${codeOf(error)}); choose another oauth.redirect_port.`);
  });
  redirect.port = String((listener.address() as AddressInfo).port);
  return listener;
}

async function authorize(target: Target, url: string, attempt: Attempt): Promise<Login> {
  const { listener, redirect, voice, signal, stored } = attempt;
  const { entry } = target;
  const fetchFn = fetchFor(target, signal);
  const challenge = await challengeOf(target, url, fetchFn, stored.challenge);
  const { resource_metadata: about } = challenge;
  const issuer = await discoverIssuer(entry, fetchFn, about ? new URL(about) : undefined);
  const scope = scopeFor(entry.oauth.scope, issuer, challenge, stored.login);

  const { client_id, client_secret, client_name, client_metadata_url } = entry.oauth;
  const state = randomUUID();
  let client: Login['client'] | undefined = client_id ? { client_id, client_secret } : undefined;
  let tokens: Login['tokens'] | undefined;
  let verifier = '';
  const clientMetadata = {
    client_name,
    // Taken for a web application, we would be refused a redirect to loopback.
    application_type: 'native',
    redirect_uris: [redirect.href],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
  };
  const provider: OAuthClientProvider = {
    redirectUrl: redirect.href,
    clientMetadata,
    clientMetadataUrl: client_metadata_url,
    discoveryState: () => issuer,
    state: () => state,
    clientInformation: () => client,
    saveClientInformation: (given) => void (client = { ...given }),
    tokens: () => undefined,
    saveTokens: (given) => void (tokens = { ...given }),
    saveCodeVerifier: (given) => void (verifier = given),
    codeVerifier: () => verifier,
    redirectToAuthorization: (address) => voice.show(address),
  };

  const options = { serverUrl: url, fetchFn: withKnownMetadata(fetchFn), scope };
  const [answer] = await Promise.all([awaitAnswer(listener, state, signal), auth(provider, options)]);
  // Even the words of a refusal count only if they are the issuer's.
  checkAnswerIsFrom(issuer, answer);
  const authorizationCode = answer.get('code');
  if (!authorizationCode) {
    const why = answer.get('error_description') ?? answer.get('error') ?? 'no code came back';
    throw new LoginRefused(`The login was refused: ${why}.`);
  }
  await auth(provider, { ...options, authorizationCode });
  if (!client || !tokens) throw new Error('The server gave no token; run the login again.');
  return { url, redirect_uri: redirect.href, scope, client, tokens };
}

/** The SDK would look again for metadata that was not found, and use unchecked whatever it then got. */
function withKnownMetadata(fetch: FetchLike): FetchLike {
  return async (address, init) =>
    init?.method === 'POST' ? fetch(address, init) : new Response(null, { status: 404 });
}

/** The refusal of a first request says where to log in. Some servers refuse only later ones, which a session has met. */
async function challengeOf({ entry }: Target, url: string, fetch: FetchLike, met?: Challenge): Promise<Challenge> {
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const refusal = await fetch(url, entry.transport === 'sse' ? { headers } : { method: 'POST', headers, body: ping });
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
  void refusal.body?.cancel();
  const resource_metadata = resourceMetadataUrl?.href ?? met?.resource_metadata;
  return { ...met, url, resource_metadata, scope: unionOf(scope, met?.scope) };
}

function scopeFor(
  chosen: string | undefined,
  issuer: Issuer,
  challenge: Challenge,
  earlier?: Login,
): string | undefined {
  const usual = chosen ?? challenge.scope ?? issuer.resourceMetadata?.scopes_supported?.join(' ');
  const held = unionOf(earlier?.scope, earlier?.tokens.scope);
  const scope = challenge.more_scope ? unionOf(chosen, held ?? usual, challenge.more_scope) : unionOf(usual);
  // Without it, some services give no refresh token, and the login lasts an hour.
  const mayLast = scope && !chosen && issuer.authorizationServerMetadata?.scopes_supported?.includes('offline_access');
  return mayLast ? unionOf(scope, 'offline_access') : scope;
}

function awaitAnswer(listener: Server, state: string, signal: AbortSignal): Promise<URLSearchParams> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    listener.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
      const reply = (status: number, text: string) =>
        response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
      if (query.get('state') !== state) return void reply(400, 'This is not the login that hermes-tui is waiting for.');
      reply(200, 'You can close this tab and go back to the terminal.').once('close', () => resolve(query));
    });
  });
}
