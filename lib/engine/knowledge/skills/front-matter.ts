import { parse } from 'yaml';

const FRONT_MATTER = /^\s*---[ \t]*\n(?:([^]*?)\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const MAX_YAML_LENGTH = 20_000;

export type Fields = Record<string, unknown>;

/** Takes text whose lines end in LF. */
export function splitFrontMatter(text: string): { fields: Fields; body: string } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  return { fields: readFields(yaml), body: text.slice(whole.length).trim() };
}

/** Broken YAML, such as a colon in a description without quotes, is read as `key: value` lines. */
export function readFields(yaml: string): Fields {
  const source = yaml.slice(0, MAX_YAML_LENGTH);
  try {
    return fieldsOf(parse(source, { version: '1.1', logLevel: 'error', uniqueKeys: false }));
  } catch {
    const lines = [...source.matchAll(/^([\w-]+):(.*(?:\n[ \t]+\S.*)*)/gm)];
    return Object.fromEntries(
      lines.map(([, key = '', value = '']) => [key, value.trim().replace(/^[>|][+-]?\s+|^["']|["']$/g, '')]),
    );
  }
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : {};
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
