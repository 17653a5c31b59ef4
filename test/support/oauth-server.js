// A remote MCP server with its own authorisation server: discovery, registration, PKCE, and refresh with rotation.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';

const RESULTS = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'guarded', version: '1' },
  },
  'tools/list': { tools: [{ name: 'whoami', annotations: { readOnlyHint: true } }] },
  'tools/call': { content: [{ type: 'text', text: 'you' }] },
};

/** Set `access` or `refresh` on the result to let that token expire. */
export async function startGuarded(t, tls) {
  const state = { access: randomUUID(), refresh: randomUUID() };

  function grant(form) {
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
        return [200, { resource: state.url, authorization_servers: [origin] }];
      case '/.well-known/oauth-authorization-server': {
        const endpoints = ['authorization', 'token', 'registration'].map((name) => [
          `${name}_endpoint`,
          `${origin}/${name}`,
        ]);
        return [200, { issuer: origin, response_types_supported: ['code'], ...Object.fromEntries(endpoints) }];
      }
      case '/registration':
        return [201, { ...JSON.parse(body), client_id: 'registered' }];
      case '/authorization':
        state.challenge = query.get('code_challenge');
        return [302, {}, { location: `${query.get('redirect_uri')}?code=code&state=${query.get('state')}` }];
      case '/token':
        return grant(new URLSearchParams(body));
      default: {
        if (headers.authorization !== `Bearer ${state.access}`) {
          return [401, {}, { 'www-authenticate': `Bearer resource_metadata="${origin}/about"` }];
        }
        if (method !== 'POST') return [405, {}];
        const request = JSON.parse(body);
        return 'id' in request
          ? [200, { jsonrpc: '2.0', id: request.id, result: RESULTS[request.method] ?? {} }]
          : [202, {}];
      }
    }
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
