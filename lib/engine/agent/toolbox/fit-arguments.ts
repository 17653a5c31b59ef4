// Many models send every argument as a string. The tool's own schema says which of them were meant as something else.
import { isRecord, jsonIn } from '../../../base/json.js';
import { listOf, lookUp, type Schema } from './json-schema.js';

/** One way to satisfy a schema: all of these hold. The empty one allows anything. */
type Variant = Schema[];

const ANYTHING: Variant[] = [[]];
// References and unions can multiply a small schema without end.
const MAX_VARIANTS = 500;
const MAX_PARTS = 100;
const MAX_NESTING = 64;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** A string that the schema allows is never touched, nor is one that cannot be read as anything that it allows. */
export function fitArguments(input: Schema, schema: unknown): Schema {
  const fitter = new Fitter(schema);
  return fitter.fitObject(input, fitter.variantsOf(schema), 0);
}

class Fitter {
  private readonly known = new Map<Schema, Variant[]>();

  constructor(private readonly root: unknown) {}

  fitObject(object: Schema, variants: Variant[], depth: number): Schema {
    const meant = this.likeliest(object, variants);
    const fitted = Object.entries(object).flatMap(([name, value]): [string, unknown][] => {
      const declaring = meant.filter((variant) => variant.some((part) => declared(part, name)));
      const wanted = (declaring.length > 0 ? declaring : meant).flatMap((variant) => this.propertyOf(variant, name));
      const isBlank = typeof value === 'string' && !value.trim() && !allowed(value, wanted);
      const isLeftOut = isBlank && !meant.some((variant) => requiredBy(variant).includes(name));
      return isLeftOut ? [] : [[name, this.fit(value, wanted, depth + 1)]];
    });
    return Object.fromEntries(fitted);
  }

  /** Follows `$ref`, and multiplies out `allOf`, `anyOf` and `oneOf`. */
  variantsOf(node: unknown, hops = 0): Variant[] {
    if (!isRecord(node) || hops > MAX_NESTING) return ANYTHING;
    const known = this.known.get(node);
    if (known) return known;
    // For a schema that refers to itself.
    this.known.set(node, ANYTHING);
    const of = (part: unknown) => this.variantsOf(part, hops + 1);
    const variants = allOf([
      [[node]],
      ...(typeof node.$ref === 'string' ? [of(lookUp(this.root, node.$ref))] : []),
      ...listOf(node.allOf).map(of),
      ...[node.anyOf, node.oneOf].map((union) => listOf(union).flatMap(of)).filter((union) => union.length > 0),
    ]);
    this.known.set(node, variants);
    return variants;
  }

  private fit(given: unknown, variants: Variant[], depth: number): unknown {
    if (depth > MAX_NESTING || variants.length > MAX_VARIANTS) return given;
    const value = typeof given === 'string' ? meaningOf(given, variants) : given;
    const fitting = variants.filter((variant) => allows(variant, value));
    if (fitting.length === 0) return value;
    if (isRecord(value)) return this.fitObject(value, fitting, depth);
    if (!Array.isArray(value)) return value;
    const fitItem = (item: unknown, at: number) =>
      this.fit(
        item,
        fitting.flatMap((variant) => allOf(variant.map((part) => this.variantsOf(itemOf(part, at))))),
        depth + 1,
      );
    return value.map(fitItem);
  }

  /** Of a union's members, those whose required properties are there and whose tags, such as `kind`, match. */
  private likeliest(object: Schema, variants: Variant[]): Variant[] {
    if (variants.length === 1) return variants;
    const hasTag = (variant: Variant, name: string, value: unknown) => {
      const wanted = this.propertyOf(variant, name);
      const isTag = wanted.every((each) => each.some(choicesOf));
      return !isTag || allowed(typeof value === 'string' ? meaningOf(value, wanted) : value, wanted);
    };
    const likely = variants.filter(
      (variant) =>
        requiredBy(variant).every((name) => Object.hasOwn(object, String(name))) &&
        Object.entries(object).every(([name, value]) => hasTag(variant, name, value)),
    );
    return likely.length > 0 ? likely : variants;
  }

  private propertyOf(variant: Variant, name: string): Variant[] {
    const within = (part: Schema) => {
      // A server's patterns are not run, since one can take for ever: any of them may apply.
      const patterned = Object.values(isRecord(part.patternProperties) ? part.patternProperties : {});
      const others = [...patterned, part.additionalProperties].filter(Boolean);
      const own = declared(part, name);
      return (own || others.length === 0 ? [own] : others).flatMap((each) => this.variantsOf(each));
    };
    return allOf(variant.map(within));
  }
}

function allOf(parts: Variant[][]): Variant[] {
  if (parts.reduce((count, part) => count * part.length, 1) > MAX_VARIANTS) return ANYTHING;
  const variants = parts.reduce((all, part) => all.flatMap((one) => part.map((other) => [...one, ...other])), ANYTHING);
  return variants.some((variant) => variant.length > MAX_PARTS) ? ANYTHING : variants;
}

const declared = ({ properties }: Schema, name: string) =>
  isRecord(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;
const requiredBy = (variant: Variant) => variant.flatMap(({ required }) => listOf(required));
const choicesOf = (part: Schema) => ('const' in part ? [part.const] : Array.isArray(part.enum) && listOf(part.enum));

function itemOf({ prefixItems, items, additionalItems }: Schema, at: number): unknown {
  return Array.isArray(items) ? (items[at] ?? additionalItems) : (listOf(prefixItems)[at] ?? items);
}

const allowed = (value: unknown, variants: Variant[]) => variants.some((variant) => allows(variant, value));

/** By type and choices alone. The server checks the rest. */
function allows(variant: Variant, value: unknown): boolean {
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  const types: unknown[] = Number.isInteger(value) ? [type, 'integer'] : [type];
  return variant.every((part) => {
    const choices = choicesOf(part);
    if (choices && !choices.includes(value)) return false;
    const named = part.type ?? (part.properties ? 'object' : part.items && 'array');
    return !named || [named].flat().some((each) => types.includes(each));
  });
}

function meaningOf(text: string, variants: Variant[]): unknown {
  if (allowed(text, variants)) return text;
  const word = text.trim();
  const read = valueIn(word);
  if (read !== undefined && allowed(read, variants)) return read;
  // As for built-in tools, a list may come as its only member.
  return word && !word.startsWith('[') && allowed([text], variants) ? [text] : text;
}

/** Undefined where reading would change a number, such as an id of twenty digits. */
function valueIn(word: string): unknown {
  if (/^(true|false|null)$/i.test(word)) return jsonIn(word.toLowerCase());
  const value = DECIMAL.test(word) ? Number(word) : jsonIn(word);
  return isExact(value) ? value : undefined;
}

function isExact(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return typeof value !== 'object' || value === null || Object.values(value).every(isExact);
}
