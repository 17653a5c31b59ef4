// MCP and the web tools behind a proxy, and connections that break.
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, everything, logIn, reaches, serveEverything, useTool } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { startGuarded } from '../support/oauth-server.js';
import { behindTls, certificateFor, startProxy } from '../support/proxy.js';
import { run } from '../support/program.js';
import { serveStateless } from '../support/stateless-server.js';
import { page, startSite } from '../support/web.js';
import { makeWorld } from '../support/world.js';

const NODE_OPTIONS = `--require "${fileURLToPath(new URL('../support/closed-resolver.cjs', import.meta.url))}"`;

t.jobs = 2;

t.test('every kind of connection goes through the proxy, where no name resolves', async (t) => {
  const [http, sse, modern, guarded, web] = await Promise.all([
    serveEverything(t, 'streamableHttp'),
    serveEverything(t, 'sse'),
    serveStateless(t),
    startGuarded(t),
    startSite(t, { '/': page('<h1>Outside</h1>'), '/search': page('{"results":[{"url":"found"}]}') }),
  ]);
  const secure = {
    'http.test': http,
    'sse.test': sse,
    'modern.test': modern,
    'guarded.test': guarded,
    'web.test': web,
  };
  const certificate = certificateFor(t, ...Object.keys(secure));
  const hosts = { 'plain.test': http.port };
  for (const [name, { url }] of Object.entries(secure)) hosts[name] = await behindTls(t, url, certificate);
  const proxy = await startProxy(t, hosts, { login: 'me:proxy-word' });
  const address = proxy.url.replace('//', '//me:proxy-word@');
  const world = await makeWorld(t, {
    env: { NODE_OPTIONS, NODE_EXTRA_CA_CERTS: certificate.certFile, http_proxy: address, NO_PROXY: 'corp.test' },
    home: { '.env': `HTTPS_PROXY=${address}\n` },
  });
  const { origin } = new URL(guarded.url);
  guarded.url = 'https://guarded.test/mcp';
  const servers = {
    http: { url: 'https://http.test/mcp' },
    plain: { url: 'http://plain.test/mcp' },
    sse: { url: 'https://sse.test/sse', transport: 'sse' },
    modern: { url: 'https://modern.test' },
    guarded: { url: guarded.url },
    local: everything(),
    apart: everything({ env: { HTTPS_PROXY: '' } }),
  };
  configure(world, servers, { web: { searxng_url: 'https://web.test' }, tools: { budget_bytes: 200_000 } });
  t.match(await logIn(world, 'guarded', (href) => href.replace('https://guarded.test', origin)), { code: 0 });
  guarded.access = 'expired';

  const session = await openSession(t, world, { yolo: true });
  await reaches(session, Object.fromEntries(Object.keys(servers).map((name) => [name, 'connected'])));
  const use = (...what) => useTool(world, session, ...what);
  for (const name of ['http', 'plain', 'sse']) t.equal(await use(`${name}__echo`, { message: name }), `Echo: ${name}`);
  t.equal(await use('modern__double', { n: 2 }), '4');
  t.equal(await use('guarded__whoami'), 'you');
  t.same(guarded.grants, ['authorization_code', 'refresh_token']);
  world.model.add([call('web_extract', { urls: ['web.test'] }), call('web_search', { query: 'a' })], 'Done.');
  await session.turn('go');
  t.match(world.model.results(), [{ text: /# Outside/ }, { text: /found/ }]);
  t.notOk(web.requests.some(({ headers }) => headers['proxy-authorization']));

  // A note follows, since the proxy's password is masked.
  const environmentOf = async (name) => JSON.parse((await use(`${name}__get_env`)).replace(/\[1 secret masked.*$/, ''));
  const inherited = await environmentOf('local');
  for (const name of ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'])
    t.match(inherited[name], new URL(address).host);
  t.match(inherited, { NO_PROXY: /^corp.test,localhost,127.0.0.1$/, NODE_EXTRA_CA_CERTS: certificate.certFile });
  const apart = await environmentOf('apart');
  t.strictSame([apart.HTTPS_PROXY, apart.https_proxy], ['', undefined]);
});

t.test('a proxy that fails is named, without its password, and certificates count through it', async (t) => {
  const guarded = await startGuarded(t);
  const certificate = certificateFor(t, 'inner.test');
  const proxy = await startProxy(
    t,
    { 'inner.test': await behindTls(t, guarded.url, certificate) },
    { login: 'me:right-word' },
  );
  const world = await makeWorld(t, { env: { NODE_OPTIONS } });
  const inner = { url: 'https://inner.test/mcp', headers: { Authorization: `Bearer ${guarded.access}` } };
  configure(world, {
    trusted: { ...inner, ssl_verify: certificate.certFile },
    careless: { ...inner, ssl_verify: false },
    inner,
    barred: { url: 'https://barred.test/mcp' },
    sse: { url: 'https://barred.test/sse', transport: 'sse' },
    modern: { url: 'https://barred.test/mcp', protocol: 'stateless' },
    plain: { url: 'http://barred.test/mcp' },
  });
  const through = (word) => proxy.url.replace('//', `//me:${word}@`);
  const env = (word) => ({ ...world.env, HTTPS_PROXY: through(word), HTTP_PROXY: through(word) });
  const report = await (await openSession(t, { ...world, env: env('right-word') })).command('/reload-mcp now');
  const refusal = /failed +The proxy 127.0.0.1:\d+ did not connect to barred.test \(403\)/;
  t.match(report.split('\n'), [
    /trusted +connected/,
    /careless +connected/,
    /inner +failed .*check ssl_verify/,
    ...Array(3).fill(refusal),
    /plain +failed +barred.test or the proxy answered HTTP 403.*NO_PROXY/,
  ]);
  for (const verb of ['test', 'login']) {
    const { stderr } = await run({ ...world, env: env('wrong-word') }, ['mcp', verb, 'trusted']);
    t.match(stderr, /^(?!.*wrong-word).*The proxy 127.0.0.1:\d+ wants a login/);
  }
});

t.test('a call that has been read is never sent again, but one to a forgotten session is', async (t) => {
  const ran = [];
  let sessions = 0;
  const tools = ['look', 'drop', 'botch', 'forget'].map((name) => ({ name }));
  const RESULTS = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'done' }] },
  };
  const site = await startSite(t, {
    async '/'(response, request) {
      if (request.method !== 'POST') return response.writeHead(405).end();
      const { id, method, params: { name } = {} } = await json(request);
      if (method === 'initialize') sessions++;
      else if (request.headers['mcp-session-id'] !== String(sessions)) return response.writeHead(404).end();
      if (id === undefined) return response.writeHead(202).end();
      if (method === 'ping') return response.writeHead(404).end(JSON.stringify({ id, error: { code: -32_601 } }));
      if (name) ran.push(name);
      if (name === 'drop') return request.socket.destroy();
      if (name === 'botch') return response.writeHead(400).end('{"error": "Half done"}');
      response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': sessions });
      if (name === 'forget') sessions++;
      return response.end(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} }));
    },
  });
  const world = await makeWorld(t);
  configure(world, { it: { url: site.url } });
  const session = await openSession(t, world, { yolo: true });
  await reaches(session, { it: 'connected' });
  const results = [];
  const names = ['look', 'drop', 'botch', 'forget', 'look'];
  for (const name of names) results.push(await useTool(world, session, `it__${name}`));
  t.match(results, ['done', /ECONNRESET.*may have had an effect/, /HTTP 400 \(Half done\)/, 'done', 'done']);
  t.same(ran, names);
});
