import t from 'tap';
import { Calls } from '#lib/engine/features/mcp/calls.js';
import { readEntry } from '#lib/engine/features/mcp/entry.js';
import { prefixesFor, qualifiedNames } from '#lib/engine/features/mcp/names.js';
import { callResult } from '#lib/engine/features/mcp/results.js';
import { rootsFor } from '#lib/engine/features/mcp/connection/roots.js';
import { mendSchema } from '#lib/engine/features/mcp/schema.js';
import { policyWorld } from '../support/policy-world.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TEXT = { type: 'string' };

t.test('names are legal, distinct, and the same in any order', async (t) => {
  const servers = ['a', 'a_b', 'a-b', 'a__b', 'a_', '日本', 's'.repeat(90)];
  const tools = ['c', 'b__c', '_c', 'x-y', 'x.y', 'x_y', '\ud800', 't'.repeat(200), `${'t'.repeat(200)}2`];
  const all = (order) =>
    [...prefixesFor(order(servers))]
      .flatMap(([server, prefix]) =>
        [...qualifiedNames(prefix, order(tools))].map(([tool, name]) => [name, server, tool]),
      )
      .sort(([one], [other]) => (one < other ? -1 : 1));
  const names = all((list) => list).map(([name]) => name);
  t.equal(new Set(names).size, servers.length * tools.length);
  t.same(
    names.filter((name) => !/^\w{1,64}$/.test(name)),
    [],
  );
  t.same(
    all((list) => list.toReversed()),
    all((list) => list),
  );
  t.equal(
    names.filter((name) => name.startsWith('mcp__a__')).length,
    tools.length,
    'a rule for a covers no other server',
  );
  t.ok(names.includes('mcp__a_b__x_y'));
});

t.test('schemas are rebuilt', async (t) => {
  const mend = (schema) => mendSchema(schema).schema;
  for (const odd of [undefined, null, 'text', [], TEXT, { properties: 3, required: 'x' }, { $ref: '#' }]) {
    t.strictSame(mend(odd), { type: 'object', properties: {} });
  }
  const choice = (kind, more) => ({ properties: { kind: { const: kind }, [more]: TEXT }, required: ['kind', more] });
  t.strictSame(
    mend({ oneOf: [choice('a', 'x'), { allOf: [{ $ref: '#/$defs/b' }] }], $defs: { b: choice('b', 'y') } }),
    {
      type: 'object',
      properties: { kind: { anyOf: [{ enum: ['a'] }, { enum: ['b'] }] }, x: TEXT, y: TEXT },
      required: ['kind'],
    },
  );
  const properties = {
    list: { type: 'array', items: [TEXT] },
    old: { type: 'int', required: true, exclusiveMinimum: true, enum: [], description: 'half \ud83d', pattern: '(?P<' },
    far: { $ref: 'other.json' },
  };
  t.strictSame(mend({ properties, required: ['list', 'gone'] }), {
    type: 'object',
    properties: { list: { type: 'array', items: {} }, old: { description: 'half \ufffd (pattern: (?P<)' }, far: {} },
    required: ['list'],
  });

  const { schema, restore } = mendSchema({ properties: { 'filter[a]': TEXT, $top: TEXT }, required: ['$top'] });
  t.same([Object.keys(schema.properties), schema.required], [['filter_a_', '_top'], ['_top']]);
  t.same(restore({ _top: 1, other: 2 }), { $top: 1, other: 2 });
});

t.test('no schema is endless or huge', async (t) => {
  const many = (count, each) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, { ...each }]));
  let deep = TEXT;
  for (let depth = 0; depth < 20_000; depth++) deep = { type: 'object', properties: { p0: deep } };
  const wordy = { properties: many(100, { ...TEXT, description: 'word '.repeat(5000) }) };
  for (const schema of [
    deep,
    wordy,
    { properties: many(50, { $ref: '#' }) },
    { ...wordy, allOf: Array(50).fill({ $ref: '#' }) },
  ]) {
    const mended = mendSchema(schema).schema;
    t.ok(JSON.stringify(mended).length <= 12_000 && mended.properties.p0);
  }
});

t.test('results are bounded text, and images that are what they say', async (t) => {
  const result = (...content) => callResult({ content }, 1000);
  const image = (data, mimeType = 'image/jpeg') => ({ type: 'image', data, mimeType });
  const long = (await result({ type: 'text', text: `\ud83d${'😀'.repeat(5000)}` })).text;
  t.ok(long.isWellFormed() && long.length < 1100);
  t.same((await result(image(PNG))).images, [{ mime: 'image/png', data: PNG }]);
  t.equal((await result(...Array(6).fill(image(PNG)))).images.length, 4);

  const wide = Buffer.from(PNG, 'base64');
  wide.writeUInt32BE(9000, 16);
  const refused = [
    [image(PNG.slice(0, 70)), /cut short/],
    [image(btoa('<svg/>'), 'image/svg+xml'), /not a PNG/],
    [image(7), /not a PNG/],
    [image(wide.toString('base64')), /to 8000 pixels/],
    [image(Buffer.concat([wide, Buffer.alloc(4e6)]).toString('base64')), /over 3.75 MB/],
    [{ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' }, /audio\/wav, 3 bytes: cannot be shown/],
    [{ type: 'resource', resource: { uri: 'a:b', mimeType: 'text/plain', blob: btoa('hi') } }, /a:b\]\nhi/],
    [{ type: 'hologram' }, /unknown type/],
    [null, /no output/],
  ];
  for (const [block, text] of refused) t.match(await result(block), { text, images: undefined });
  t.same(await callResult({ structuredContent: { a: 1 }, isError: true }, 1000), { text: '{"a":1}', isError: true });
});

t.test('another machine is told no path unless the entry says so', async (t) => {
  const workspace = '/my project';
  const roots = (written) => rootsFor({ entry: readEntry('a', written, workspace), workspace });
  const mine = [{ uri: 'file:///my%20project', name: 'my project' }];
  t.same(roots({ url: 'http://localhost:1/mcp' }), mine);
  t.same(roots({ url: 'https://example.com/mcp' }), undefined);
  t.same(roots({ url: 'https://example.com/mcp', roots: true }), mine);
  t.same(roots({ command: 'a', roots: false }), undefined);
  t.same(roots({ command: 'a', args: ['--root=/'] }), undefined);
  t.same(roots({ command: 'a', roots: 'sub' }), [{ uri: 'file:///my%20project/sub', name: 'sub' }]);
});

t.test('entries', async (t) => {
  const entry = { command: 'x', args: [8080, '${workspaceFolder}${/}a'], env: null, timeout: '5', sampling: {} };
  t.match(readEntry('s', entry, '/w'), { args: ['8080', '/w/a'], timeout: 5, connect_timeout: 60, trust: 'full' });
  t.throws(() => readEntry('s', null, '/w'), /mcp_servers.s needs a command or a url/);
  t.throws(() => readEntry('s', { url: 'ftp://a' }, '/w'), /mcp_servers.s.url must be an http/);
});

t.test('calls take turns, so a question goes to its own session; a waiting call can be cancelled', async (t) => {
  const calls = new Calls({ name: 's', entry: readEntry('s', { command: 'x' }, '/w') });
  const caller = (text, signal = new AbortController().signal) => ({
    signal,
    prompts: { askForWork: async () => ({ outcome: 'answered', answer: { text } }) },
  });
  const asks = () =>
    calls.elicit({ message: 'Sure?', requestedSchema: { properties: {} } }, new AbortController().signal);
  const answers = await Promise.all([calls.run(caller('yes'), asks), calls.run(caller('no'), asks)]);
  t.same(
    answers.map(({ action }) => action),
    ['accept', 'decline'],
  );

  const [first, second] = [new AbortController(), new AbortController()];
  const hanging = calls.run(caller('', first.signal), () => new Promise(() => {}));
  const waiting = calls.run(caller('', second.signal), () => t.fail('it was sent'));
  second.abort();
  await t.rejects(waiting);
  first.abort();
  await t.rejects(hanging);
  t.equal(await calls.run(caller(''), async () => 'next'), 'next');
});

t.test('the policy', async (t) => {
  const { judgeCall } = policyWorld(t);
  const judge = (readOnly, options) =>
    judgeCall('mcp__s__t', { kind: 'external', provider: 's', arguments: '{}', readOnly }, options);
  const cases = [
    [false, {}, 'ask'],
    [false, { mode: 'smart' }, 'ask'],
    [false, { allow: ['tool(mcp__s__*)'] }, 'allow'],
    [false, { allow: ['tool(mcp__other__*)', '*'] }, 'ask'],
    [false, { mode: 'plan', allow: ['tool(mcp__s__t)'] }, 'deny'],
    [true, {}, 'allow'],
    [true, { mode: 'plan' }, 'allow'],
    [true, { ask: ['tool(mcp__s__t)'] }, 'ask'],
    [true, { deny: ['mcp__s__*'], bypass: true }, 'deny'],
  ];
  for (const [readOnly, options, decision] of cases)
    t.equal(judge(readOnly, options).decision, decision, JSON.stringify(options));
  t.same(judge(false).proposals, ['tool(mcp__s__t)']);
});
