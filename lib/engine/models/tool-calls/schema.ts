// Kimi and Gemini refuse a whole request for one enum without a type.

type Schema = Record<string, unknown>;

// These hold schemas by name, so a name in them is no keyword.
const NAMED = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas']);
const DATA = new Set(['enum', 'const', 'default', 'examples']);

/** A copy in which every enum and constant has the type of its values. */
export function withTypedEnums(schema: Schema): Schema {
  const typed = mapValues(schema, (value, keyword) => {
    if (DATA.has(keyword)) return value;
    return NAMED.has(keyword) && value instanceof Object ? mapValues(value, inner) : inner(value);
  });
  const values: unknown = 'const' in typed ? [typed.const] : typed.enum;
  if (typed.type !== undefined || !Array.isArray(values) || values.length === 0) return typed;
  const hasFractions = values.some((value) => typeof value === 'number' && !Number.isInteger(value));
  const typeOf = (value: unknown) => {
    if (typeof value === 'number') return hasFractions ? 'number' : 'integer';
    return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  };
  const types = [...new Set(values.map(typeOf))];
  if (types.length === 1) return { ...typed, type: types[0] };
  // Gemini takes no list of types.
  const { enum: _, ...rest } = typed;
  return { ...rest, anyOf: types.map((type) => ({ type, enum: values.filter((value) => typeOf(value) === type) })) };
}

function inner(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inner);
  return value instanceof Object ? withTypedEnums(value as Schema) : value;
}

function mapValues(fields: object, change: (value: unknown, name: string) => unknown): Schema {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(value, name)]));
}
