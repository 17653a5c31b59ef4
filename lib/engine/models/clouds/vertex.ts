// Google Vertex AI: the hour's token that stands in for a key, and Anthropic's client for Claude there.
import { readFile } from 'node:fs/promises';
import type { ClientOptions } from '@anthropic-ai/sdk/client';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk/client';
import { GoogleAuth, PassThroughClient } from 'google-auth-library';
import * as z from 'zod';
import { decodeText } from '../../../base/decode.js';
import { expandTilde } from '../../../base/paths.js';
import type { Google } from '../../../config/providers/clouds.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { messageOf } from '../../../base/errors.js';
import { jsonIn } from '../../../base/json.js';
import { rememberSecret } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { ModelError } from '../model.js';
import { tokenRequest } from './token-request.js';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';
const USUAL_TOKEN_URL = 'https://oauth2.googleapis.com/token';
const CredentialsFile = z.looseObject({ type: z.string(), token_uri: z.url().optional() });

/** Each keeps its token, and renews it in time. */
const logins = new Map<string, GoogleAuth>();

export async function googleAccess(route: Route, cloud: Google): Promise<{ token: string; project: string }> {
  const identity = JSON.stringify([cloud.credentialsFile, route.proxies]);
  try {
    const login = logins.get(identity) ?? (await logIn(route, cloud));
    logins.set(identity, login);
    const token = await login.getAccessToken();
    if (!token) throw new Error('The answer held no token');
    rememberSecret(token);
    return { token, project: cloud.project ?? (await login.getProjectId()) };
  } catch (cause) {
    logins.delete(identity);
    throw new ModelError('auth', `Google gave no access: ${oneLine(messageOf(cause))}`, { cause });
  }
}

export function forgetGoogleAccess(): void {
  logins.clear();
}

export function vertexMessages({ region, project }: Google, options: Pick<ClientOptions, 'baseURL'>) {
  // The token is among the headers already, and this client adds none.
  const authClient = new PassThroughClient();
  const baseURL = `${options.baseURL}/v1`;
  return new AnthropicVertex({ ...options, baseURL, region, projectId: project, authClient }).messages;
}

async function logIn(route: Route, { credentialsFile }: Google): Promise<GoogleAuth> {
  const credentials = credentialsFile ? await readCredentials(credentialsFile) : undefined;
  async function fetchImplementation(address: string | URL | Request, { method, headers, body }: RequestInit = {}) {
    const request = new Request(address, { method, headers, body });
    // Google's other libraries go by the file's own address, but this one passes over it.
    const target = new URL((request.url === USUAL_TOKEN_URL && credentials?.token_uri) || request.url);
    const sent = { method, headers: Object.fromEntries(request.headers), body: await request.text() };
    const answer = await tokenRequest(route, target, sent);
    return new Response(answer.body, answer);
  }
  return new GoogleAuth({ scopes: SCOPE, credentials, clientOptions: { transporterOptions: { fetchImplementation } } });
}

async function readCredentials(path: string) {
  const { text } = decodeText(await readFile(expandTilde(path)));
  const { data } = CredentialsFile.safeParse(jsonIn(text));
  if (!data) throw new Error(`${path} is not a file of Google credentials`);
  return data;
}
