import { json } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { costOfRequest } from '#lib/engine/models/catalog/prices.js';
import { searchWeb } from '#lib/engine/models/anthropic/web-search.js';
import { parseRule } from '#lib/engine/policy/rules.js';
import { announces, destinationOf, parseWebUrl } from '#lib/engine/net/destination.js';
import { download } from '#lib/engine/features/web/download.js';
import { prepareExtract } from '#lib/engine/features/web/extract.js';
import { readable } from '#lib/engine/features/web/readable.js';
import { searchSearxng } from '#lib/engine/features/web/searxng.js';
import { visit } from '#lib/engine/features/web/visit.js';
import { routeOf } from '../support/model-client.js';
import { policyWorld } from '../support/policy-world.js';
import { startProxy } from '../support/proxy.js';
import { until } from '../support/wait.js';
import { page, redirect, startSite } from '../support/web.js';

const { signal } = new AbortController();
const direct = { signal, proxies: {} };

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
    '/feed': page(Buffer.from('<?xml version="1.0" encoding="windows-1251"?>\xe4\xe0', 'latin1'), 'application/xml'),
    '/undeclared': page(Buffer.from('\n\xc3\xa9 \xe9', 'latin1'), 'text/plain'),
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
      direct,
    ).run({ authorize: () => t.fail('asked') });
  const bodyOf = async (path, offset) => (await read(path, offset)).text.replace(/.*\n+/, '');

  t.equal(
    await bodyOf('/doc'),
    `Title: Guide\n\n# Use\n\nSee [snake_case & more](${site.url}/more).\n\n\`\`\`\na\n  b\n\`\`\`\n\n| k | v |\n| 1 | 2 |`,
  );
  const plain = { '/gzip': '{"a":1}', '/br': 'ab', '/sjis': '日本', '/meta': 'да', '/login': '{"a":1}' };
  for (const [path, text] of Object.entries(plain)) t.equal(await bodyOf(path), text);
  t.equal(await bodyOf('/latin'), '“€5” a žal');
  t.match(await bodyOf('/feed'), /\?>да$/);
  t.match(await bodyOf('/undeclared'), /^é \uFFFD\n\n\[Its source is not valid UTF-8, first at line 2;/);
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
  await t.rejects(download(url, { ...direct, timeLimitMs: 100 }), /took more than/);
  const turn = new AbortController();
  const seen = site.requests.length;
  const waiting = download(url, { ...direct, signal: turn.signal });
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
    visit(url, { ...direct, resolve, authorize: () => Promise.reject(new Error('No.')) }),
    /private address 127.0.0.1. No./,
  );
  t.equal(site.requests.length, 0);

  const asked = [];
  const { body } = await visit(url, {
    ...direct,
    resolve,
    authorize: async (action) => asked.push(...action.destinations),
  });
  t.same(asked, [{ url: url.href, host: '127.0.0.1', port: site.port, isPrivate: true }]);
  t.same([String(body), site.requests[0].headers.host], ['Inside', url.host]);
});

t.test('a large page is read whole, and its pieces join up', async (t) => {
  const count = (n, item) => Array.from({ length: n }, (_, at) => item(at + 1));
  const textOf = async (html) => {
    const content = { url: new URL('http://localhost'), contentType: 'text/html', body: Buffer.from(html) };
    return readable(content, signal, 120_000);
  };
  const n = 8000;
  const hidden = count(n, () => '<p>Not this one</p>').join('');
  const rows = count(n, (at) => `<tr><td>${at}<td>a &amp; b`).join('');
  const items = count(n, (at) => `<li>Item ${at}`).join('');
  const { text } = await textOf(
    `<title>Big</title>${hidden}<main><nav>${hidden}</nav><table>${rows}</table><div hidden>${hidden}</div><ol start=3>${items}</ol></main>${hidden}`,
  );
  const wanted = [...count(n, (at) => `| ${at} | a & b |`), ...count(n, (at) => `${at + 2}.  Item ${at}`)];
  t.ok(text.replaceAll('\n\n', '\n') === ['Title: Big', ...wanted].join('\n'));
  t.notMatch(text, '|\n\n|', 'the table stays one');
  t.equal((await textOf(count(60_000, () => '<b>a</b> ').join(''))).text.match(/a/g).length, 60_000);
});

t.test('the largest pages give their first text, and say what is missing', async (t) => {
  const site = await startSite(t, {
    '/table': page(`<table>${'<tr><td>12345</td><td>some words</td></tr>'.repeat(107_000)}</table>`),
    '/prose': page(`<p>${'Some words. '.repeat(8)}</p>`.repeat(78_000)),
  });
  const read = async (path) => (await prepareExtract([site.url + path], 0, direct).run({})).text;
  t.match(await read('/table'), /\n\n(\| 12345 \| some words \|\n){600}[^]*continue with offset 15000/);
  t.match(await read('/prose'), /Some words[^]*offset 15000[^]*Only the first 5 MB/);
  const knot = Buffer.from('<p>Some words.</p>'.repeat(2000) + '<div><b>'.repeat(300_000));
  t.match(await readable({ url: new URL(site.url), contentType: 'text/html', body: knot }, signal, 4000), {
    text: /^Some words/,
    isPartial: true,
  });
});

t.test('behind a proxy, a name need not resolve here, and what can be told of it is still judged', async (t) => {
  const site = await startSite(t, { '/': page('Through', 'text/plain'), '/in': redirect('http://wiki.corp/') });
  const internal = ['wiki', 'wiki.corp', 'db.prod.internal', 'app.10.0.0.1.example.test', 'a-192-168-1-9.example.test'];
  const outside = ['docs.example.test', 'silent.example.test', 'v1.93.184.216.34.example.test'];
  const names = [...internal, ...outside, 'known.example.test'];
  const proxy = await startProxy(t, Object.fromEntries(names.map((name) => [name, site.port])));
  async function resolve(name) {
    if (name.startsWith('silent')) await new Promise(() => {});
    if (name.startsWith('known')) return [{ address: '127.0.0.1', family: 4 }];
    throw new Error('Unknown here.');
  }
  const read = async (url, authorize, proxies = { http: proxy.url, https: proxy.url }) =>
    (await prepareExtract([url], 0, { signal, proxies, resolve }).run({ authorize })).text;
  async function refusePrivate({ destinations }) {
    if (destinations.some(({ isPrivate }) => isPrivate)) throw new Error('No.');
  }

  for (const name of internal) t.match(await read(`http://${name}`, refusePrivate), /looks like a private name.* No\./);
  t.match(await read('http://known.example.test', refusePrivate), /private address 127.0.0.1. No\./);
  t.same(proxy.seen, []);
  t.match(await read('http://docs.example.test/in', refusePrivate), /wiki.corp looks like a private name.* No\./);
  for (const name of outside) t.match(await read(`http://${name}`, () => t.fail('asked')), /Through$/);
  t.match(await read('http://wiki', async () => {}), /Through$/);

  t.match(await read('https://other.example.test'), /The proxy 127.* did not connect to other.example.test \(403\)/);
  t.match(await read('http://other.example.test'), /The server or the proxy answered HTTP 403/);
  t.match(
    await read('http://docs.example.test', undefined, { http: proxy.url, exceptions: 'example.test' }),
    /Unknown/,
  );
  await t.rejects(
    searchSearxng('http://other.example.test', 'a', { signal, proxies: { http: proxy.url } }),
    /NO_PROXY/,
  );
});

t.test('a SearXNG that cannot serve says why', async (t) => {
  const site = await startSite(t, { '/off/search': [403, {}], '/html/search': page('<p>') });
  await t.rejects(searchSearxng(`${site.url}/off/`, 'a', direct), /search\.formats/);
  await t.rejects(searchSearxng(`${site.url}/html/search`, 'a', direct), /HTTP 200 without search results/);
  await t.rejects(searchSearxng('nowhere', 'a', direct), /SEARXNG_URL is not/);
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
  const search = () => searchWeb('tides', routeOf({ id: 'm', baseUrl: api.url }), 'dummy', signal);
  const { hits, usage } = await search();
  t.same([hits, usage.input], [[{ title: 'T', url: found.url, snippet: 'Quoted.' }], 7]);
  t.equal(costOfRequest({ model: 'mine', usage, at: 0 }, { mine: { input: 0, output: 0 } }), 0.01);
  t.match(sent, {
    model: 'm',
    messages: [{ content: 'tides' }],
    tools: [{ type: 'web_search_20250305', max_uses: 1 }],
  });
  t.equal((await search()).problem, 'unavailable');
  await t.rejects(search(), /Search is not enabled/);
});
