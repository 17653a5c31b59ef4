/** An object with fields, as opposed to null, a list or a plain value. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON leaves C1 controls and line separators unescaped, and a terminal or a reader of lines would obey them. */
export const toInertJson = (value: unknown) => withoutControls(JSON.stringify(value));

/** The same, for what is JSON already. */
export function withoutControls(json: string): string {
  return json.replace(
    /[\x7f-\x9f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A plain record, as opposed to the dates, sets and bytes that YAML also makes. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.getPrototypeOf(value) === Object.prototype;
}
