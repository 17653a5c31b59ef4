import { type Document, type LineCounter, isScalar, parseDocument, visit } from 'yaml';

/** Hermes reads YAML 1.1, where a bare `off` or `no` is false, and lets the later of two equal keys win. */
export const YAML_OPTIONS = { version: '1.1', logLevel: 'silent', uniqueKeys: false } as const;

/** Keys stay as they are written: `n`, `off` and `3.10` are names there. */
export function readYaml(text: string, lineCounter?: LineCounter): Document.Parsed {
  const document = parseDocument(text, { ...YAML_OPTIONS, lineCounter, prettyErrors: false });
  visit(document, {
    Pair(_, { key }) {
      // The merge key, `<<`, is a symbol.
      if (isScalar(key) && typeof key.value !== 'symbol' && key.source) key.value = key.source;
    },
    Scalar(_, scalar) {
      // The parser takes `.` and `e5` for numbers without digits, as in `cwd: .`; Hermes does not.
      if (Number.isNaN(scalar.value) && !/nan/i.test(scalar.source ?? '')) scalar.value = scalar.source;
    },
  });
  return document;
}

/** Throws for text that is not YAML. */
export function yamlValue(text: string): unknown {
  const document = readYaml(text);
  const [error] = document.errors;
  if (error) throw error;
  return document.toJS();
}
