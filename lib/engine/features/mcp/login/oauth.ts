// What is stored of logins.
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../../../config/home.js';
import { JsonFile } from '../../../store/json-file.js';

// Loose, since the SDK stamps both with their issuer and wants that back.
const Login = z.object({
  url: z.string(),
  redirect_uri: z.string(),
  /** What was asked for, since an answer need not repeat it. */
  scope: z.string().optional(),
  client: z.looseObject({ client_id: z.string(), client_secret: z.string().optional() }),
  tokens: z.looseObject({ access_token: z.string(), token_type: z.string(), refresh_token: z.string().optional() }),
});
export type Login = z.infer<typeof Login>;

/** What a server's refusals have said, for the next login, which runs in another process. */
const Challenge = z.object({
  url: z.string(),
  resource_metadata: z.string().optional(),
  /** Named when there was no valid token. */
  scope: z.string().optional(),
  /** Named when the token's was not enough. */
  more_scope: z.string().optional(),
});
export type Challenge = z.infer<typeof Challenge>;

const Logins = z.object({
  logins: z.record(z.string(), Login),
  challenges: z.record(z.string(), Challenge).default(() => ({})),
});

export function loginsFile(home: Home, warn: (message: string) => void) {
  const format = { version: 1, schema: Logins, empty: () => ({ logins: {}, challenges: {} }) };
  return new JsonFile(join(home.own, 'mcp-tokens.json'), format, warn);
}

/** What is stored under a server's name counts only for the address that it was stored for. */
export function storedFor({ logins, challenges }: z.infer<typeof Logins>, name: string, url: string | undefined) {
  const own = <Stored extends { url: string }>(stored?: Stored) => (stored?.url === url ? stored : undefined);
  return { login: own(logins[name]), challenge: own(challenges[name]) };
}

export function unionOf(...scopes: unknown[]): string | undefined {
  const names = scopes.flatMap((scope) => (typeof scope === 'string' ? scope.split(/\s+/) : []));
  return [...new Set(names.filter(Boolean))].join(' ') || undefined;
}
