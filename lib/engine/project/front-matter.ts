import { isRecord } from '../../base/json.js';
import { yamlValue } from '../../config/yaml.js';
import { sanitize } from '../../base/sanitize.js';

const FRONT_MATTER = /^\s*---[ \t]*\n(?:([^]*?)\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const KEY_AND_VALUE = /^([\w-]+):(.*(?:\n+(?:[ \t]|- ).*)*)/gm;
export const MAX_YAML_LENGTH = 20_000;

export type Fields = Record<string, unknown>;

/** Takes text whose lines end in LF. */
export function splitFrontMatter(text: string): { fields: Fields; body: string } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  return { fields: readFields(yaml), body: text.slice(whole.length).trim() };
}

/** In broken YAML each key is read by itself, so that one slip, such as a colon without quotes, costs no other. */
export function readFields(yaml: string): Fields {
  // Text that was copied from a terminal or a web page brings colour codes and no-break spaces.
  const source = sanitize(yaml.slice(0, MAX_YAML_LENGTH)).replaceAll('\u00a0', ' ');
  return parseFields(source) ?? Object.fromEntries([...source.matchAll(KEY_AND_VALUE)].map(readField));
}

function readField([whole, key = '', value = '']: RegExpMatchArray): [string, unknown] {
  const spaced = whole.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  return [key, parseFields(spaced)?.[key] ?? value.trim().replace(/^[>|][+-]?\s+|^["']|["']$/g, '')];
}

function parseFields(yaml: string): Fields | undefined {
  try {
    return fieldsOf(yamlValue(yaml));
  } catch {
    return undefined;
  }
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** A list, however it was written: as one, or as text parted by commas or dashes. */
export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return textOf(value)
    .split(/[,[\]]|(?:^|\s)-\s/)
    .flatMap((item) => item.trim() || []);
}

export function namesOf(value: unknown): string[] {
  return listOf(value).flatMap((item) => textOf(item) || []);
}
