import { isRecord } from '../../../base/json.js';

export type Schema = Record<string, unknown>;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Only within the schema itself: no address is ever fetched. */
export function lookUp(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split('/');
  if (start !== '#') return undefined;
  return steps
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce((node, step) => (node instanceof Object ? (node as Schema)[step] : undefined), root);
}
const OPENINGS = ['patternProperties', 'anyOf', 'oneOf', 'allOf', '$ref'];

/** Undefined where names that it does not list may mean something too. */
export function closedProperties(schema: unknown): Schema | undefined {
  if (!isRecord(schema) || !isRecord(schema.properties) || schema.additionalProperties) return undefined;
  return OPENINGS.some((key) => key in schema) ? undefined : schema.properties;
}
