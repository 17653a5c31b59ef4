// Rebuilds a server's input schema from the keywords that every model API takes. The server still checks each call
// against its own, so it does no harm that this one may allow more.
import { propertyNames } from './names.js';
import { isRecord } from '../../../base/json.js';
import { listOf, lookUp, type Schema } from '../../agent/toolbox/json-schema.js';
import { tidy } from './results.js';

const MAX_BYTES = 12_000;
// References can multiply a small schema without end.
const MAX_NODES = 2000;
const MAX_REFERENCE_HOPS = 16;
/** Tried in order until the schema is small enough. */
const DETAILS = [
  { depth: 8, words: 1000, choices: 200 },
  { depth: 4, words: 200, choices: 50 },
  { depth: 2, words: 60, choices: 20 },
  { depth: 1, words: 0, choices: 0 },
];
const TYPES = new Set(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems'];

export interface MendedSchema {
  schema: Schema;
  /** Gives renamed arguments their own names back. */
  restore(input: Schema): Schema;
}

export function mendSchema(written: unknown): MendedSchema {
  for (const detail of DETAILS) {
    const { properties, required } = new Mender(written, detail).top();
    const names = propertyNames(Object.keys(properties));
    const schema = {
      type: 'object',
      properties: Object.fromEntries([...names].map(([own, shown]) => [shown, properties[own]])),
      ...(required.length > 0 && { required: required.map((own) => names.get(own)) }),
    };
    if (Buffer.byteLength(JSON.stringify(schema)) > MAX_BYTES) continue;
    const owners = new Map([...names].map(([own, shown]) => [shown, own]));
    const restore = (input: Schema) =>
      Object.fromEntries(Object.entries(input).map(([name, value]) => [owners.get(name) ?? name, value]));
    return { schema, restore };
  }
  return { schema: { type: 'object', properties: {} }, restore: (input) => input };
}

const propertiesOf = ({ properties }: Schema) => Object.entries(isRecord(properties) ? properties : {});

class Mender {
  private nodes = 0;

  constructor(
    private readonly root: unknown,
    private readonly detail: (typeof DETAILS)[number],
  ) {}

  /** The top must be one plain object, so its alternatives are merged: required is what all of them require. */
  top(): { properties: Schema; required: string[] } {
    const node = this.flatten(this.root);
    const alternatives = listOf(node.anyOf ?? node.oneOf).map((each) => this.flatten(each));
    const variants = new Map<string, Map<string, Schema>>();
    for (const [name, written] of [node, ...alternatives].flatMap(propertiesOf)) {
      const mended = this.mend(written, 1, []);
      variants.set(name, (variants.get(name) ?? new Map<string, Schema>()).set(JSON.stringify(mended), mended));
    }
    const requires = (each: Schema, name: string) => listOf(each.required).includes(name);
    return {
      properties: Object.fromEntries(
        [...variants].map(([name, kinds]) => [
          name,
          kinds.size > 1 ? { anyOf: [...kinds.values()] } : [...kinds.values()][0],
        ]),
      ),
      required: [...variants.keys()].filter(
        (name) =>
          requires(node, name) || (alternatives.length > 0 && alternatives.every((each) => requires(each, name))),
      ),
    };
  }

  private mend(written: unknown, depth: number, within: unknown[]): Schema {
    const node = this.flatten(written);
    const schema = this.plainKeywords(node);
    const isArray = [schema.type].flat().includes('array');
    // Some APIs refuse an array that does not say what it holds.
    if (isArray) schema.items = {};
    if (depth >= this.detail.depth || within.includes(written)) return schema;

    const below = (child: unknown) => this.mend(child, depth + 1, [...within, written]);
    if (isArray) schema.items = below(node.items);
    const properties = propertiesOf(node).filter(([name]) => name.isWellFormed());
    const required = properties.map(([name]) => name).filter((name) => listOf(node.required).includes(name));
    if (properties.length > 0)
      schema.properties = Object.fromEntries(properties.map(([name, each]) => [name, below(each)]));
    if (required.length > 0) schema.required = required;
    if (isRecord(node.additionalProperties)) schema.additionalProperties = below(node.additionalProperties);
    const alternatives = listOf(node.anyOf ?? node.oneOf);
    if (alternatives.length > 0) schema.anyOf = alternatives.map(below);
    return schema;
  }

  private plainKeywords(node: Schema): Schema {
    const schema: Schema = {};
    const types = [...new Set([node.type].flat())].filter((type) => typeof type === 'string' && TYPES.has(type));
    if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
    // APIs differ on which formats and patterns they refuse, and a model reads them just as well in words.
    const hints = ['format', 'pattern'].flatMap((key) =>
      typeof node[key] === 'string' ? [`(${key}: ${node[key]})`] : [],
    );
    const words = [tidy(node.description ?? node.title, this.detail.words), ...hints.map((hint) => tidy(hint, 200))];
    if (this.detail.words > 0 && words.some(Boolean)) schema.description = words.join(' ').trim();
    const choices = [...new Set('const' in node ? [node.const] : listOf(node.enum))];
    if (choices.length > 0 && choices.length <= this.detail.choices && choices.every(isPlain)) schema.enum = choices;
    if (isPlain(node.default) && this.detail.words > 0) schema.default = node.default;
    for (const key of BOUNDS) if (Number.isFinite(node[key])) schema[key] = node[key];
    for (const key of COUNTS) if (Number.isSafeInteger(node[key]) && Number(node[key]) >= 0) schema[key] = node[key];
    return schema;
  }

  /** Follows `$ref` and merges `allOf`. */
  private flatten(written: unknown, hops = 0): Schema {
    if (!isRecord(written) || hops > MAX_REFERENCE_HOPS) return {};
    if (++this.nodes > MAX_NODES) return written;
    const parts = [
      ...(typeof written.$ref === 'string' ? [lookUp(this.root, written.$ref)] : []),
      ...listOf(written.allOf),
    ];
    if (parts.length === 0) return written;
    const all = [...parts.map((part) => this.flatten(part, hops + 1)), written];
    return {
      ...Object.fromEntries(all.flatMap((part) => Object.entries(part))),
      properties: Object.fromEntries(all.flatMap(propertiesOf)),
      required: all.flatMap(({ required }) => listOf(required)),
    };
  }
}

function isPlain(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= 200 && value.isWellFormed();
  return value === null || typeof value === 'boolean' || Number.isFinite(value);
}
