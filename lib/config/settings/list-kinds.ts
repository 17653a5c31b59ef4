// Lists, also where one was saved as text. Such text is read as its list or refused: as one entry it would match
// nothing, and so guard nothing.
import * as z from 'zod';
import { jsonIn } from '../../base/json.js';

// Python doubles a backslash between single quotes and YAML does not, so there one is not taken.
const ENTRY = /\s*(?:("(?:[^"\\]|\\.)*")|'((?:[^'\\]|'')*)'|([^\s"',[\]][^,[\]\n]*))\s*(?:,|$)/gy;
const IN_BRACKETS = /^\[([^]*)\]$/;
/** Brackets, quotes or a bullet at the start, and whatever people put between entries. */
const LIST_SIGNS = /^[[({"'“”‘’`•-]|^\* |[,;|\n]/;

/** Undefined unless the text is a list in brackets, as JSON, Python or YAML prints one. */
function listIn(text: string): unknown[] | undefined {
  const inner = IN_BRACKETS.exec(text.trim())?.[1]?.trim();
  if (inner === undefined) return undefined;
  const entries = [...inner.matchAll(ENTRY)];
  if (entries.map(([whole]) => whole).join('') !== inner) return undefined;
  return entries.map(([, double, single, bare]) =>
    double ? jsonIn(double) : (single?.replaceAll("''", "'") ?? bare?.trim()),
  );
}

/** `several` tells text that stands in place of the list from one entry; `misquoted` does so within a list. */
function listOf(several: (text: string) => boolean, misquoted: RegExp) {
  const flatten = (entry: unknown): unknown[] =>
    (typeof entry === 'string' && listIn(entry)?.flatMap(flatten)) || [entry];
  const entries = (value: unknown) => {
    if (Array.isArray(value)) return value.flatMap(flatten);
    return typeof value === 'string' && (listIn(value) || !several(value.trim())) ? flatten(value) : value;
  };
  return z.preprocess(entries, z.array(z.string().refine((entry) => !misquoted.test(entry.trim()))));
}

const EXAMPLE = 'such as [one, two]';
const NEVER = /(?!)/;

export const NAMES = {
  schema: listOf((text) => LIST_SIGNS.test(text) || /\s/.test(text), /^["'“”‘’`]|^\[["']|[,\n]/),
  expects: `a list of names, ${EXAMPLE}`,
};

export const PATHS = {
  schema: listOf((text) => LIST_SIGNS.test(text), NEVER),
  expects: `a list of folders, ${EXAMPLE}`,
};

const ONE_FORM = /^\w+\([^()]*\)$/;
/** One rule ends and the next begins. */
const SEAM = /\w\* +\w|\) +\S/;
const severalRules = (text: string) => !ONE_FORM.test(text) && (LIST_SIGNS.test(text) || SEAM.test(text));
const RULES_EXPECTED = 'a list of rules, such as ["git push", "read(*.pem)"], with plain quotes around each';

/** Any entry is taken as it is: one that matches nothing only leaves a question. */
export const ALLOWING_RULES = {
  schema: z.preprocess(
    (value) => (typeof value === 'string' ? (listIn(value) ?? (severalRules(value.trim()) ? value : [value])) : value),
    z.array(z.string()),
  ),
  expects: RULES_EXPECTED,
};

export const GUARDING_RULES = {
  schema: listOf(severalRules, /^["'“”‘’`]|^[[({]\s*["'“‘]|^(?!exact\()(?:.*\n|.*\*, |\w+\(.*\),? +\w+\()/),
  expects: RULES_EXPECTED,
};
