// No argument is dropped in silence: one under another agent's name is taken, and any other is named to the model.
import * as z from 'zod';
import { clipEnd } from '../../../base/clip.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { type Arguments, DIALECTS, SYNONYMS } from './dialects.js';
import { fitArguments } from './fit-arguments.js';
import { closedProperties, type Schema } from './json-schema.js';
import type { OfferedTool } from './tool.js';

const LONGEST_LIST = 400;

const accepted = new WeakMap<object, Schema>();

/** `filePath`, `file-path` and `file_path` are one name. */
const spellingOf = (name: string) => name.replace(/(?<=.)[_-]/g, '').toLowerCase();
const isBlank = (value: unknown) => value === undefined || value === null || value === '';

/** Gives the arguments under the tool's own names. The rest stay among them, since an MCP server may know more. */
export function readArguments(tool: OfferedTool, given: Arguments): { input: Arguments; note?: string } {
  const schema = schemaOf(tool);
  const own = closedProperties(schema);
  if (!own || tool.takesAnyName) return { input: given };
  const { names = {}, conversions = {}, values } = (tool.isExternal ? undefined : DIALECTS[tool.name]) ?? {};
  const input = { ...given };
  const overruled: string[] = [];
  const strangers = Object.keys(given).filter((name) => !Object.hasOwn(own, name));

  for (const name of strangers) {
    const meant = meaningOf(name, Object.keys(own), names);
    if (!meant) continue;
    if (isBlank(input[meant])) input[meant] = given[name];
    else if (!isBlank(given[name]) && JSON.stringify(input[meant]) !== JSON.stringify(given[name]))
      overruled.push(`${clipEnd(name, 50)} was ignored, as ${meant} is given.`);
    delete input[name];
  }
  for (const [spellings, convert] of Object.entries(conversions)) {
    for (const name of strangers.filter((each) => isAmong(each, spellings))) {
      const converted = isBlank(given[name]) ? {} : convert(given[name], input);
      if (!converted) continue;
      delete input[name];
      Object.assign(input, converted);
    }
  }
  Object.assign(input, values?.(input));

  const unknown = clipEnd([...new Set(unknownIn(input, schema))].join(', '), LONGEST_LIST);
  const fate = tool.isExternal ? 'Not in the schema, so maybe ignored' : 'Ignored arguments';
  const takes = clipEnd(Object.keys(closedProperties(tool.jsonSchema) ?? own).join(', '), LONGEST_LIST) || 'none';
  const notes = [...overruled, ...(unknown ? [`${fate}: ${unknown}. This tool takes ${takes}.`] : [])];
  return { input, note: notes.length > 0 ? `[${notes.join(' ')}]` : undefined };
}

/** Strings that the schema refuses get a second reading, as the numbers or lists that they spell. */
export function parseArguments(tool: OfferedTool, input: Arguments) {
  const parsed = tool.input.safeParse(input);
  return parsed.success ? parsed : tool.input.safeParse(fitArguments(input, schemaOf(tool)));
}

function isAmong(name: string, spellings = ''): boolean {
  return spellings.split(' ').some((each) => spellingOf(each) === spellingOf(name));
}

function meaningOf(name: string, own: string[], names: Record<string, string>): string | undefined {
  const only = (found: string[]) => (found.length === 1 ? found[0] : undefined);
  const synonyms = SYNONYMS.find((group) => isAmong(name, group));
  return (
    only(own.filter((each) => spellingOf(each) === spellingOf(name))) ??
    own.find((each) => Object.hasOwn(names, each) && isAmong(name, names[each])) ??
    (synonyms ? only(own.filter((each) => isAmong(each, synonyms))) : undefined)
  );
}

/** A built-in tool may take more than the model is shown. */
function schemaOf({ input, jsonSchema, isExternal }: OfferedTool): Schema {
  if (isExternal && jsonSchema) return jsonSchema;
  const schema = accepted.get(input) ?? z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  accepted.set(input, schema);
  return schema;
}

function unknownIn(given: unknown, described: unknown, path = ''): string[] {
  const options = isRecord(described) && Array.isArray(described.anyOf) ? described.anyOf : [described];
  const [schema, other] = options.filter(isRecord).filter(({ type }) => type !== 'null');
  if (!schema || other) return [];
  const value = typeof given === 'string' && schema.type === 'array' ? jsonIn(given) : given;
  if (Array.isArray(value)) return value.flatMap((item) => unknownIn(item, schema.items, path));
  const own = closedProperties(schema);
  if (!own || !isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    if (Object.hasOwn(own, name)) return unknownIn(inner, own[name], `${path}${name}.`);
    return isBlank(inner) ? [] : [path + name];
  });
}
