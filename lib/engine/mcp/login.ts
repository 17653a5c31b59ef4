// The authorisation-code flow. Its listener is the only port that the program ever opens, and only while this runs.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { codeOf } from '../../text/errors.js';
import { fetchFor } from './fetch.js';
import { type Login, loginsFile } from './oauth.js';
import type { Site } from './site.js';

type Target = Pick<Site, 'name' | 'entry' | 'config'>;

interface Voice {
  show(address: URL): void;
  warn: (message: string) => void;
}

/** An earlier login stays until this one has succeeded. */
export async function logIn(target: Target, voice: Voice): Promise<void> {
  const { name, entry, config } = target;
  const { url, oauth } = entry;
  if (!url) throw new Error(`${name} is a local program, which needs no login; give it keys under env.`);
  const redirect = new URL(oauth.redirect_uri ?? `http://127.0.0.1:${oauth.redirect_port}/callback`);
  const listener = await listenAt(redirect);
  const signal = AbortSignal.timeout(oauth.timeout * 1000);
  try {
    const login = await authorize(target, url, { listener, redirect, voice, signal });
    await loginsFile(config.home, voice.warn).update(({ logins }) => (logins[name] = login));
  } catch (error) {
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

async function authorize(
  target: Target,
  url: string,
  { listener, redirect, voice, signal }: { listener: Server; redirect: URL; voice: Voice; signal: AbortSignal },
): Promise<Login> {
  const { client_id, client_secret, client_name, scope } = target.entry.oauth;
  const state = randomUUID();
  let client: Login['client'] | undefined = client_id ? { client_id, client_secret } : undefined;
  let tokens: Login['tokens'] | undefined;
  let verifier = '';
  const provider: OAuthClientProvider = {
    redirectUrl: redirect.href,
    clientMetadata: {
      client_name,
      redirect_uris: [redirect.href],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => client,
    saveClientInformation: (given) => void (client = { ...given }),
    tokens: () => undefined,
    saveTokens: (given) => void (tokens = { ...given }),
    saveCodeVerifier: (given) => void (verifier = given),
    codeVerifier: () => verifier,
    redirectToAuthorization: (address) => voice.show(address),
  };

  const fetchFn = fetchFor(target, signal);
  // The refusal of a first request says where to log in.
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const refusal = await fetchFn(
    url,
    target.entry.transport === 'sse' ? { headers } : { method: 'POST', headers, body: ping },
  );
  const challenge = extractWWWAuthenticateParams(refusal);
  void refusal.body?.cancel();
  const options = {
    serverUrl: url,
    fetchFn,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: scope ?? challenge.scope,
  };

  const [authorizationCode] = await Promise.all([awaitCode(listener, state, signal), auth(provider, options)]);
  await auth(provider, { ...options, authorizationCode });
  if (!client || !tokens) throw new Error('The server gave no token; run the login again.');
  return { url, redirect_uri: redirect.href, client, tokens };
}

function awaitCode(listener: Server, state: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    listener.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.split('?')[1]);
      const reply = (status: number, text: string) =>
        response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
      if (query.get('state') !== state) return void reply(400, 'This is not the login that hermes-tui is waiting for.');
      const code = query.get('code');
      const why = query.get('error_description') ?? query.get('error') ?? 'no code came back';
      reply(200, 'You can close this tab and go back to the terminal.').once('close', () =>
        code ? resolve(code) : reject(new Error(`The login was refused: ${why}.`)),
      );
    });
  });
}
