// A remote MCP server with its own authorisation server: discovery, registration, PKCE, and refresh with rotation.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';

const SUPPORTED = {
  response_types_supported: ['code'],
  subject_types_supported: ['public'],
  id_token_signing_alg_values_supported: ['RS256'],
  jwks_uri: 'https://keys.test',
};
const RESULTS = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, prompts: {} },
    serverInfo: { name: 'guarded', version: '1' },
  },
  'tools/list': { tools: [{ name: 'whoami', annotations: { readOnlyHint: true } }] },
  'tools/call': { content: [{ type: 'text', text: 'you' }] },
};

/**
 * Set `access` or `refresh` on the result to let that token expire. Other fields change its habits: the `scope` that it
 * names, the `scopeOfCalls`, a scope `withheld` from every token, methods that are `open` without one, more `metadata`
 * and its place (`metadataAt`), more fields in a login's `answer`, another login `service`, and whether that `isDown`.
 */
export async function startGuarded(t, tls) {
  const state = {
    access: randomUUID(),
    refresh: randomUUID(),
    asked: [],
    grants: [],
    metadataAt: 'oauth-authorization-server',
  };

  function grant(form) {
    if (state.isDown) return [503, {}];
    state.grants.push(form.get('grant_type'));
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isGood = form.has('code')
      ? form.get('code') === 'code' && proof === state.challenge
      : form.get('refresh_token') === state.refresh;
    if (!isGood) return [400, { error: 'invalid_grant' }];
    Object.assign(state, { access: randomUUID(), refresh: randomUUID() });
    return [200, { access_token: state.access, refresh_token: state.refresh, token_type: 'Bearer' }];
  }

  function answer({ url, method, headers }, body) {
    const { origin } = new URL(state.url);
    const { pathname, searchParams: query } = new URL(url, origin);
    switch (pathname) {
      case '/about':
        return [200, { resource: state.url, authorization_servers: [state.service ?? origin] }];
      case `/.well-known/${state.metadataAt}`: {
        const endpoints = ['authorization', 'token', 'registration'].map((name) => [
          `${name}_endpoint`,
          `${origin}/${name}`,
        ]);
        return [200, { issuer: origin, ...SUPPORTED, ...Object.fromEntries(endpoints), ...state.metadata }];
      }
      case '/registration':
        state.registration = JSON.parse(body);
        return [201, { ...state.registration, client_id: 'registered' }];
      case '/authorization': {
        Object.assign(state, { challenge: query.get('code_challenge'), clientId: query.get('client_id') });
        state.asked.push(query.get('scope'));
        const fields = new URLSearchParams({ code: 'code', state: query.get('state'), ...state.answer });
        return [302, {}, { location: `${query.get('redirect_uri')}?${fields}` }];
      }
      case '/token':
        return grant(new URLSearchParams(body));
      case '/mcp':
        return guard(method === 'POST' ? JSON.parse(body) : undefined, headers, origin);
      default:
        return [404, {}];
    }
  }

  function guard(request, { authorization }, origin) {
    const { scope, scopeOfCalls, withheld, open = [] } = state;
    const refuse = (status, more) => [
      status,
      {},
      { 'www-authenticate': `Bearer resource_metadata="${origin}/about"${more}` },
    ];
    if (request && !('id' in request)) return [202, {}];
    if (authorization !== `Bearer ${state.access}` && !open.includes(request?.method)) {
      return refuse(401, scope ? `, scope="${scope}"` : '');
    }
    if (!request) return [405, {}];
    const isGranted = scopeOfCalls !== withheld && state.asked.at(-1)?.includes(scopeOfCalls);
    if (request.method === 'tools/call' && scopeOfCalls && !isGranted) {
      return refuse(403, `, error="insufficient_scope", scope="${scopeOfCalls}"`);
    }
    return [200, { jsonrpc: '2.0', id: request.id, result: RESULTS[request.method] ?? {} }];
  }

  async function serve(request, response) {
    const [status, body, headers] = answer(request, await text(request));
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  }

  const server = (tls ? createSecureServer(tls) : createServer()).on('request', (...parts) => void serve(...parts));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  state.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/mcp`;
  return state;
}
