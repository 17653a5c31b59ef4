import { join } from 'node:path';
import { type OAuthClientProvider, UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { rememberSecret } from '../../text/redact.js';
import { JsonFile } from '../store/json-file.js';
import type { Site } from './site.js';

// Loose, since the SDK stamps both with their issuer and wants that back.
const Login = z.object({
  url: z.string(),
  redirect_uri: z.string(),
  client: z.looseObject({ client_id: z.string(), client_secret: z.string().optional() }),
  tokens: z.looseObject({ access_token: z.string(), token_type: z.string(), refresh_token: z.string().optional() }),
});
export type Login = z.infer<typeof Login>;

export function loginsFile(home: Home, warn: (message: string) => void) {
  const schema = z.object({ logins: z.record(z.string(), Login) });
  return new JsonFile(join(home.own, 'mcp-tokens.json'), { version: 1, schema, empty: () => ({ logins: {} }) }, warn);
}

/** Uses and refreshes what `mcp login` saved. Where that is not enough it fails, and never starts a login itself. */
export function savedLogin({ name, entry, config, log }: Site): OAuthClientProvider | undefined {
  const file = loginsFile(config.home, (message) => log.note(message));
  // Read afresh each time, and never discarded here: another process may just have refreshed the tokens.
  function current(): Login | undefined {
    const login = file.read().logins[name];
    if (!login || login.url !== entry.url) return undefined;
    for (const secret of [login.tokens.access_token, login.tokens.refresh_token]) if (secret) rememberSecret(secret);
    return login;
  }
  const refuse = (): never => {
    throw new UnauthorizedError();
  };

  const redirectUrl = current()?.redirect_uri;
  if (!redirectUrl) return undefined;
  return {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => current()?.client ?? refuse(),
    tokens: () => current()?.tokens,
    saveTokens: (tokens) =>
      file.update(({ logins }) => {
        const login = logins[name];
        if (login) login.tokens = { ...tokens };
      }),
    saveCodeVerifier: refuse,
    codeVerifier: refuse,
    redirectToAuthorization: refuse,
  };
}
