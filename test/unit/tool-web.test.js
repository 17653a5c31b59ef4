import { json } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { searchWeb } from '#lib/engine/models/anthropic/web-search.js';
import { parseRule } from '#lib/engine/policy/rules.js';
import { announces, destinationOf, parseWebUrl } from '#lib/engine/tools/web/destination.js';
import { download } from '#lib/engine/tools/web/download.js';
import { prepareExtract } from '#lib/engine/tools/web/extract.js';
import { readable } from '#lib/engine/tools/web/readable.js';
import { searchSearxng } from '#lib/engine/tools/web/searxng.js';
import { visit } from '#lib/engine/tools/web/visit.js';
import { policyWorld } from '../support/policy-world.js';
import { until } from '../support/wait.js';
import { page, redirect, startSite } from '../support/web.js';

const { signal } = new AbortController();

t.test('hosts are classified, and rules judge them', async (t) => {
  const { judgeCall } = policyWorld(t);
  const judge = (urls, options) =>
    judgeCall(
      'web_extract',
      { kind: 'fetch', destinations: [urls].flat().map((url) => destinationOf(parseWebUrl(url))) },
      options,
    );
  const hidden = `localhost app.localhost LOCALHOST. 127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1
    169.254.169.254 100.64.0.1 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::a00:1]`.split(/\s+/);
  const wide = { allow: ['fetch(*)', 'fetch(*:*)', 'fetch(*.localhost)', 'tool(web_extract)', 'web_extract'] };
  for (const host of hidden) {
    const { decision, proposals } = judge(`http://${host}/`, wide);
    t.same([decision, judge(`http://${host}/`, { granted: proposals }).decision], ['ask', 'allow'], host);
  }

  const cases = [
    ['example.com/a', {}, 'ask'],
    ['example.com/a', { mode: 'smart' }, 'ask'],
    ['example.com/a', { mode: 'plan' }, 'deny'],
    ['example.com/a', { mode: 'plan', allow: ['fetch(example.com)'] }, 'allow'],
    ['http://93.184.216.34', wide, 'allow'],
    ['http://[64:ff9b::5db8:d822]', wide, 'allow'],
    ['https://EXAMPLE.com.:443/a', { allow: ['fetch(example.com)'] }, 'allow'],
    ['example.com:8443', { allow: ['fetch(example.com)'] }, 'ask'],
    ['example.com:8443', { allow: ['fetch(example.com:*)'] }, 'allow'],
    ['docs.example.com', { allow: ['fetch(example.com)'] }, 'ask'],
    ['docs.example.com', { allow: ['fetch(*.example.com)'] }, 'allow'],
    ['notexample.com', { allow: ['fetch(*.example.com)'] }, 'ask'],
    ['example.com', { allow: ['*', 'read(/**)'] }, 'ask'],
    [['example.com', 'example.org'], { allow: ['fetch(example.com)'] }, 'ask'],
    ['docs.example.com.:81', { deny: ['fetch(Example.com)'], bypass: true }, 'deny'],
    ['http://[::ffff:10.0.0.1]', { deny: ['fetch(10.0.0.1)'] }, 'deny'],
    ['bücher.example', { deny: ['fetch(BÜCHER.example)'] }, 'deny'],
    ['example.com', { ...wide, ask: ['fetch(example.com)'] }, 'ask'],
  ];
  for (const [url, options, decision] of cases)
    t.equal(judge(url, options).decision, decision, JSON.stringify([url, options]));
  t.same(judge(['example.com/a', 'example.com/b', 'example.org:81']).proposals, [
    'fetch(example.com)',
    'fetch(example.org:81)',
  ]);
  t.same(judge('https://*.example.com').proposals, []);
  for (const rule of ['fetch(https://example.com)', 'fetch(example.com/a)', 'fetch(exam*.com)'])
    t.throws(() => parseRule(rule, 'deny', 'config'), /must name a host/);
  t.same([announces('localhost', '[::1]'), announces('localhost', '10.0.0.1')], [true, false]);
  t.throws(() => parseWebUrl('file:///notes.txt'), /Only http and https/);
  t.throws(() => parseWebUrl('https://me:word@example.com'), /user name or password/);
});

t.test('pages become readable text', async (t) => {
  const site = await startSite(t, {
    '/doc':
      page(`<!doctype html><title>Guide</title><style>p{}</style><nav>Menu</nav><div>Banner</div><main><h1>Use</h1>
      <p>See <a href="more">snake_case &amp; more</a>.<script>alert(1)</script><span hidden>Unseen</span></p>
      <pre>a\n  b</pre><table><tr><th>k</th><th>v</th></tr><tr><td>1</td><td>2</td></tr></table></main>`),
    '/gzip': page(gzipSync('{"a":1}'), 'application/json', { 'content-encoding': 'gzip' }),
    '/br': page(brotliCompressSync('a\x1b[2Jb'), 'text/plain', { 'content-encoding': 'br' }),
    '/sjis': page(Buffer.from([0x93, 0xfa, 0x96, 0x7b]), 'text/plain; charset=Shift_JIS'),
    '/latin': page(Buffer.from('\x93\x805\x94 a \x9eal', 'latin1'), 'text/plain; charset=ISO-8859-1'),
    '/meta': page(Buffer.from('<meta charset="koi8-r"><p>\xc4\xc1', 'latin1')),
    '/huge': page(gzipSync(Buffer.alloc(20_000_000, 'x')), 'text/plain', { 'content-encoding': 'gzip' }),
    '/broken': page('not gzip', 'text/plain', { 'content-encoding': 'gzip' }),
    '/pdf': page('%PDF', 'application/pdf'),
    '/login': redirect('/gzip', { 'set-cookie': 'a=b' }),
    '/loop': redirect('/loop'),
    '/file': redirect('file:///notes.txt'),
  });
  const read = (paths, offset = 0) =>
    prepareExtract(
      [paths].flat().map((path) => site.url + path),
      offset,
      signal,
    ).run({ authorize: () => t.fail('asked') });
  const bodyOf = async (path, offset) => (await read(path, offset)).text.replace(/.*\n+/, '');

  t.equal(
    await bodyOf('/doc'),
    `Title: Guide\n\n# Use\n\nSee [snake_case & more](${site.url}/more).\n\n\`\`\`\na\n  b\n\`\`\`\n\n| k | v |\n| 1 | 2 |`,
  );
  const plain = { '/gzip': '{"a":1}', '/br': 'ab', '/sjis': '日本', '/meta': 'да', '/login': '{"a":1}' };
  for (const [path, text] of Object.entries(plain)) t.equal(await bodyOf(path), text);
  t.equal(await bodyOf('/latin'), '“€5” a žal');
  t.notOk(site.requests.some(({ headers }) => headers.cookie || headers.authorization || headers.referer));
  t.match(
    await bodyOf('/huge', 10),
    /^x{15000}\n\n\[4984990 more characters; continue with offset 15010\.]\n\n\[Only the first 5 MB/,
  );
  const failures = {
    '/broken': /failed/,
    '/pdf': /application\/pdf/,
    '/none': /HTTP 404/,
    '/loop': /more than 10/,
    '/file': /Only http/,
  };
  for (const [path, text] of Object.entries(failures)) t.match(await read(path), { isError: true, text });
  t.match(await read(['/none', '/gzip']), { isError: false, text: /HTTP 404[^]*"a":1/ });
});

t.test('a stalled server and tangled HTML end in an error, or with the turn', async (t) => {
  const site = await startSite(t, { '/drip': (response) => response.writeHead(200).write('a') });
  const url = new URL(`${site.url}/drip`);
  await t.rejects(download(url, { signal, timeLimitMs: 100 }), /took more than/);
  const turn = new AbortController();
  const seen = site.requests.length;
  const waiting = download(url, { signal: turn.signal });
  await until(() => site.requests.length > seen, 'the request');
  turn.abort();
  await t.rejects(waiting, { name: 'AbortError' });
  const tangled = { url, contentType: 'text/html', body: Buffer.from('<div><b>'.repeat(300_000)) };
  await t.rejects(readable(tangled, signal, 500), /too tangled/);
});

t.test('a name that leads to a private address is judged again, and the checked address is used', async (t) => {
  const site = await startSite(t, { '/': redirect('/next'), '/next': page('Inside', 'text/plain') });
  const url = new URL(`http://docs.example.test:${site.port}/`);
  const resolve = async () => [{ address: '127.0.0.1', family: 4 }];
  await t.rejects(
    visit(url, { signal, resolve, authorize: () => Promise.reject(new Error('No.')) }),
    /private address 127.0.0.1. No./,
  );
  t.equal(site.requests.length, 0);

  const asked = [];
  const { body } = await visit(url, {
    signal,
    resolve,
    authorize: async (action) => asked.push(...action.destinations),
  });
  t.same(asked, [{ url: url.href, host: '127.0.0.1', port: site.port, isPrivate: true }]);
  t.same([String(body), site.requests[0].headers.host], ['Inside', url.host]);
});

t.test('a SearXNG that cannot serve says why', async (t) => {
  const site = await startSite(t, { '/off/search': [403, {}], '/html/search': page('<p>') });
  await t.rejects(searchSearxng(`${site.url}/off/`, 'a', signal), /search\.formats/);
  await t.rejects(searchSearxng(`${site.url}/html/search`, 'a', signal), /HTTP 200 without search results/);
  await t.rejects(searchSearxng('nowhere', 'a', signal), /SEARXNG_URL is not/);
});

t.test("the provider's search is a request of its own", async (t) => {
  const found = { type: 'web_search_result', title: 'T', url: 'https://example.com', encrypted_content: 'x' };
  const contents = [
    [
      { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
      { type: 'web_search_tool_result', tool_use_id: 's', content: [found] },
      { type: 'text', text: 'So.', citations: [{ url: found.url, cited_text: 'Quoted.' }] },
    ],
    [{ type: 'web_search_tool_result', content: { type: 'web_search_tool_result_error', error_code: 'unavailable' } }],
  ];
  let sent;
  const api = await startSite(t, {
    async '/v1/messages'(response, request) {
      sent = await json(request);
      const content = contents.shift();
      const body = content ? { content, usage: { input_tokens: 7 } } : { error: { message: 'Search is not enabled' } };
      response.writeHead(content ? 200 : 400, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    },
  });
  const search = () =>
    searchWeb('tides', { id: 'm', apiKey: 'dummy', baseUrl: api.url, stallTimeoutMs: 20_000 }, signal);
  const { hits, usage } = await search();
  t.same([hits, usage.input], [[{ title: 'T', url: found.url, snippet: 'Quoted.' }], 7]);
  t.match(sent, {
    model: 'm',
    messages: [{ content: 'tides' }],
    tools: [{ type: 'web_search_20250305', max_uses: 1 }],
  });
  t.equal((await search()).problem, 'unavailable');
  await t.rejects(search(), /Search is not enabled/);
});
