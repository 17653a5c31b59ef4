// Holds an answer to the schema of --json-schema.
import { readFileSync } from 'node:fs';
import { Ajv, type AnySchema } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { clipEnd } from '../base/clip.js';
import { decodeText, describeInvalid } from '../base/decode.js';
import { codeOf, messageOf, UsageError } from '../base/errors.js';
import { isRecord, jsonIn, withoutControls } from '../base/json.js';

const MOST_PROBLEMS = 10;
const MAX_PROBLEM_LENGTH = 300;
const FENCED = /^ *```.*\r?\n([^]*?)\n *```\s*$/gm;
const STRING_OR_SPACE = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;

type Warn = (message: string) => void;

export interface AnswerSchema {
  /** For the model, after the prompt. */
  instruction: string;
  /** `json` is the value on one line, with its numbers as the model wrote them. */
  check(answer: string): { json: string } | { problem: string };
}

export function readAnswerSchema(path: string, warn: Warn): AnswerSchema {
  try {
    const { text, invalid } = decodeText(readFileSync(path));
    if (invalid) throw new Error(describeInvalid('it', invalid));
    const schema: unknown = JSON.parse(text);
    const validate = compile(schema, warn);
    return {
      instruction: `[Your final reply must be one JSON value that fits this JSON Schema, and nothing else:]\n${JSON.stringify(schema)}`,
      check(answer) {
        const [fenced, ...others] = [...answer.matchAll(FENCED)].map(([, inner = '']) => inner);
        const source = jsonIn(answer.trim()) === undefined && fenced && others.length === 0 ? fenced : answer;
        const value = jsonIn(source.trim());
        if (value === undefined) return { problem: 'it is not one JSON value' };
        if (validate(value)) return { json: withoutControls(source.replace(STRING_OR_SPACE, '$1')) };
        const problems = (validate.errors ?? []).slice(0, MOST_PROBLEMS).map(({ instancePath, message, params }) => {
          const detail: unknown = params.additionalProperty ?? params.allowedValues;
          const line = `${instancePath || 'the value'} ${message}${detail ? ` (${JSON.stringify(detail)})` : ''}`;
          return clipEnd(line, MAX_PROBLEM_LENGTH);
        });
        return { problem: problems.join('; ') };
      },
    };
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new UsageError(
      `--json-schema needs a file that holds a JSON Schema, and ${clipEnd(path, 100)} is none: ${cause}`,
    );
  }
}

function compile(schema: unknown, warn: Warn) {
  if (!isRecord(schema)) throw new Error('it is not an object');
  // With $async, Ajv's answer would be a promise, which passes for a yes.
  const { $schema: draft, $async: _, ...rest } = schema;
  const Validator = /draft-0/.test(String(draft)) ? Ajv : /2019-09/.test(String(draft)) ? Ajv2019 : Ajv2020;
  const ajv = new Validator({
    strict: false,
    strictNumbers: true,
    allErrors: true,
    formats: fullFormats,
    logger: false,
    code: { regExp: Object.assign(patternOf, { code: 'patternOf' }) },
  });
  if (!ajv.validateSchema(rest)) {
    const [first] = ajv.errors ?? [];
    const readAs = Validator === Ajv ? 'draft 7' : Validator === Ajv2019 ? 'draft 2019-09' : 'draft 2020-12';
    throw new Error(`${first?.instancePath} ${first?.message} in ${readAs}; "$schema" chooses the draft`);
  }

  // The standard passes over what it does not know, so a sample or a wrapped schema would let any answer fit.
  const unknown = Object.keys(rest).filter((key) => !ajv.RULES.keywords[key] && !key.startsWith('x-'));
  const listed = clipEnd(unknown.join(', '), MAX_PROBLEM_LENGTH);
  if (unknown.length > 0 && !Object.keys(rest).some((key) => ajv.getKeyword(key) && key !== '$comment'))
    throw new Error(`any answer would fit, since these are no keywords: ${listed}`);
  if (unknown.length > 0) warn(`--json-schema passes over what is no keyword: ${listed}.`);
  return ajv.compile(rest as AnySchema & { $async?: false });
}

/** Other languages allow escapes such as `\_`, and JavaScript does only without its Unicode flag. */
function patternOf(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    // Without it these would be plain letters.
    if (/\\[pPAZz]/.test(source)) throw error;
    return new RegExp(source);
  }
}
