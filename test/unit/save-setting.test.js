import { readFileSync } from 'node:fs';
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { saveEnvVariable } from '#lib/config/env-file.js';
import { homeAt } from '#lib/config/home.js';
import { saveSetting } from '#lib/config/settings/save.js';
import { scratch } from '../support/scratch.js';

function configWith(t, text) {
  const config = new Config(homeAt(scratch(t, { 'config.yaml': text })), { DUMMY_KEY: 'dummy-expanded' });
  return Object.assign(config, { text: () => readFileSync(config.home.config, 'utf8') });
}

t.test('a write changes its own key and no other byte', async (t) => {
  const cases = [
    ['', 'a.b', 1, 'a:\n  b: 1\n'],
    ['# only this', 'a', 'off', '# only this\na: "off"\n'],
    [
      'a:\n    b:   1 # why\n\n# next\nc:  ${DUMMY_KEY}\n',
      'a.b',
      2,
      'a:\n    b:   2 # why\n\n# next\nc:  ${DUMMY_KEY}\n',
    ],
    ['a:\n    b: 1\n\n# next\nc: 2\n', 'a.d', 'x', 'a:\n    b: 1\n    d: x\n\n# next\nc: 2\n'],
    ['\uFEFFa:\r\nc: 2', 'a.b', true, '\uFEFFa:\r\n  b: true\r\nc: 2'],
    ['a: {b: 1}\n', 'a.c', 'x, y', 'a: {b: 1, c: "x, y"}\n'],
    ['a: {}\n', 'a.b.c', 1, 'a: {b: {c: 1}}\n'],
    ['a: {b: 1, c: 2}\n', 'a.b', undefined, 'a: {c: 2}\n'],
    ['a:\n  b:\n    - 1\n    - 2\n  # kept\n  c: 2\n', 'a.b', undefined, 'a:\n  # kept\n  c: 2\n'],
    ['a:\n  b:\n  - 1\nc: 2\n', 'a.b', [3], 'a:\n  b:\n    - 3\nc: 2\n'],
    ['a:\n  b: 1\n', 'a.b', undefined, 'a:\n'],
    ['a: 1\n', 'z.z', undefined, 'a: 1\n'],
    ['model: old # mine\n', 'model.default', 'new', 'model: new # mine\n'],
    ['model: old\n', 'model.provider', 'anthropic', 'model: {default: old, provider: anthropic}\n'],
  ];
  for (const [before, key, value, after] of cases) {
    const config = configWith(t, before);
    await saveSetting(config, key, value);
    t.equal(config.text(), after);
  }
});

t.test('a file that is broken, would break, or would change elsewhere is left alone', async (t) => {
  const cases = [
    ['a: [\n', 'b', 1, /line \d: not valid YAML/],
    ['a: 1\n', 'approvals.timeout', 'soon', /must be seconds/],
    ['a: &shared\n  b: 1\nc: *shared\n', 'a.b', 2, /cannot be changed by itself/],
  ];
  for (const [text, key, value, error] of cases) {
    const config = configWith(t, text);
    await t.rejects(saveSetting(config, key, value), error);
    t.equal(config.text(), text);
  }
});

t.test('writes at the same time all land', async (t) => {
  const config = configWith(t, '');
  await Promise.all(['a', 'b', 'c'].map((key) => saveSetting(config, key, 1)));
  t.same(config.text().split('\n').sort(), ['', 'a: 1', 'b: 1', 'c: 1']);
});

t.test('invalid bytes and old line endings are reported or read, and outlast a write', async (t) => {
  const latin = (text) => Buffer.from(text, 'latin1');
  const home = homeAt(scratch(t, { 'config.yaml': latin('# caf\xe9\ra:\r  b: 1\r'), '.env': latin('A=1\nB=\xff\n') }));
  const config = new Config(home, {});
  await saveEnvVariable(home.env, 'A', '2');
  await saveSetting(config, 'a.c', 'é');
  t.equal(readFileSync(home.env, 'latin1'), 'A=2\nB=\xff\n');
  t.equal(readFileSync(home.config, 'latin1'), '# caf\xe9\ra:\r  b: 1\r  c: \xc3\xa9\r');
  t.match(config.oddValues, [/\.env is not valid UTF-8, first at line 2/, /config.yaml is not valid.* line 1/]);
});
