import { lstatSync, readFileSync, statSync } from 'node:fs';
import { findNodeAtLocation, type JSONPath, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { codeOf, messageOf } from '../../../base/errors.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { decodeDocument } from '../document.js';
import type { Problem } from '../found.js';

const MAX_BYTES = 2 * 1024 * 1024;

export interface JsonDocument {
  path: string;
  /** Missing if it could not be read. */
  text?: string;
  /** Empty while it is `broken`. */
  value: Record<string, unknown>;
  broken?: Problem;
  lineOf(...keys: JSONPath): number | undefined;
  /** The keys that stand twice in the object at this place, of which only the last counts. */
  repeatedIn?(...keys: JSONPath): string[];
}

/** Undefined if there is no such file. Never throws. */
export function readJsonDocument(path: string): JsonDocument | undefined {
  const broken = (problem: Problem) => brokenAt(path, problem);
  let text: string;
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
    const status = statSync(path);
    if (!status.isFile() || status.size > MAX_BYTES) return broken({ reason: 'not an ordinary file of at most 2 MiB' });
    ({ text } = decodeDocument(readFileSync(path), path));
  } catch (error) {
    const cause = codeOf(error) ?? messageOf(error);
    return cause === 'ENOTDIR' ? undefined : broken({ reason: `cannot be read (${cause})` });
  }
  return parseJsonDocument(path, text);
}

const brokenAt = (path: string, problem: Problem) => ({ path, value: {}, broken: problem, lineOf: () => undefined });

export function parseJsonDocument(path: string, text: string): JsonDocument {
  const lineAt = (offset?: number) => (offset === undefined ? undefined : text.slice(0, offset).split('\n').length);
  const value = text.trim() ? jsonIn(text) : {};
  if (isRecord(value)) {
    let tree: ReturnType<typeof parseTree>;
    const nodeAt = (keys: JSONPath) => (tree ??= parseTree(text)) && findNodeAtLocation(tree, keys);
    const repeatedIn = (...keys: JSONPath) => {
      const seen = new Set<string>();
      const names = (nodeAt(keys)?.children ?? []).map(({ children }) => String(children?.[0]?.value));
      return names.filter((name) => seen.size === seen.add(name).size);
    };
    return { path, text, value, lineOf: (...keys) => lineAt(nodeAt(keys)?.offset), repeatedIn };
  }
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const [first] = errors;
  const cause = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&') : 'Object Expected';
  return {
    ...brokenAt(path, { line: lineAt(first?.offset ?? 0), reason: `not valid JSON (${cause.toLowerCase()})` }),
    text,
  };
}
