import t from 'tap';
import { fitArguments } from '#lib/engine/agent/toolbox/fit-arguments.js';

const [integer, number, boolean, string, nothing] = ['integer', 'number', 'boolean', 'string', 'null'].map((type) => ({
  type,
}));
const list = (items) => ({ type: 'array', items });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const $defs = {
  count: integer,
  tree: object({ size: { $ref: '#/$defs/count' }, twigs: list({ $ref: '#/$defs/tree' }) }),
  loop: { $ref: '#/$defs/loop' },
};
const tagged = {
  oneOf: [object({ kind: { const: 'id' }, is: integer }), object({ kind: { enum: ['name'] }, is: string })],
};
const fit = (schema, value) => fitArguments({ value }, object({ value: schema }, { $defs })).value;

t.test('a string becomes what the schema asks for', async (t) => {
  const cases = [
    [integer, ' -5 ', -5],
    [integer, '5.0', 5],
    [number, '.5', 0.5],
    [number, '1e3', 1000],
    [boolean, 'False', false],
    [{ enum: [1, 2] }, '2', 2],
    [{ type: ['integer', 'null'] }, 'null', null],
    [{ anyOf: [integer, nothing] }, '3', 3],
    [{ anyOf: [{ const: 'auto' }, integer] }, '3', 3],
    [{ allOf: [{ $ref: '#/$defs/count' }, { minimum: 1 }] }, '3', 3],
    [list(string), '["1", "b"]', ['1', 'b']],
    [list(string), '1', ['1']],
    [list(integer), '1', [1]],
    [list(integer), '["1", 2]', [1, 2]],
    [list(object({ on: boolean })), ['{"on": "true"}', { on: 'false' }], [{ on: true }, { on: false }]],
    [{ type: 'array', prefixItems: [string, integer], items: boolean }, ['1', '1', 'true'], ['1', 1, true]],
    [{ type: 'array', items: [string, integer] }, ['1', '1', '1'], ['1', 1, '1']],
    [object({ a: string }, { additionalProperties: number }), { a: '1', b: '1' }, { a: '1', b: 1 }],
    [{ type: 'object', patternProperties: { '^(a+)+$': integer } }, { aa: '1' }, { aa: 1 }],
    [
      { $ref: '#/$defs/tree' },
      '{"twigs": [{"twigs": "[{\\"size\\": \\"2\\"}]"}]}',
      { twigs: [{ twigs: [{ size: 2 }] }] },
    ],
    [{ allOf: [object({ a: integer }), object({ b: boolean })] }, { a: '1', b: 'true' }, { a: 1, b: true }],
    [{ anyOf: [object({ a: integer }), object({ b: string }), nothing] }, { a: '1' }, { a: 1 }],
    [tagged, { kind: 'id', is: '7' }, { kind: 'id', is: 7 }],
    [object({ a: integer, b: string }), { a: '', b: '' }, { b: '' }],
  ];
  for (const [schema, sent, meant] of cases) t.strictSame(fit(schema, sent), meant, JSON.stringify([schema, sent]));
  t.strictSame(fitArguments({ kind: 'id', is: '7' }, tagged), { kind: 'id', is: 7 }, 'a union at the top');
});

t.test('what may be a string, or cannot be read without loss, is left alone', async (t) => {
  const cases = [
    [string, '["a"]'],
    [{ type: ['integer', 'string'] }, '007'],
    [{ anyOf: [string, nothing] }, 'null'],
    [{ anyOf: [list(string), string] }, '[1]'],
    [{ enum: ['1', 2] }, '1'],
    [tagged, { kind: 'name', is: '7' }],
    [{}, 'true'],
    [undefined, '5'],
    [{ $ref: '#/$defs/loop' }, '5'],
    [{ $ref: 'other.json#/count' }, '5'],
    [integer, '1.5'],
    [integer, '0x10'],
    [integer, '12345678901234567890'],
    [list(integer), '[12345678901234567890]'],
    [list(string), '["a", '],
    [boolean, 'yes'],
    [integer, null],
    [object({ a: integer }, { required: ['a'] }), { a: '' }],
  ];
  for (const [schema, sent] of cases) t.strictSame(fit(schema, sent), sent, JSON.stringify([schema, sent]));
});

t.test('a schema that multiplies itself is given up on', async (t) => {
  for (const keyword of ['allOf', 'anyOf']) {
    const level = (n) => [n, { [keyword]: Array(8).fill({ $ref: `#/$defs/${n + 1}` }) }];
    const levels = Object.fromEntries(Array.from({ length: 50 }, (_, n) => level(n)));
    const schema = object({ a: { $ref: '#/$defs/0' }, b: integer }, { $defs: levels });
    t.strictSame(fitArguments({ a: '1', b: '1' }, schema), { a: '1', b: 1 });
  }
});
