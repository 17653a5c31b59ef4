import { printParseErrorCode, visit } from 'jsonc-parser';
import type { Problem } from '../problem.js';

export function parseJson(text: string, grammar: string): Problem | undefined {
  let first: Problem | undefined;
  visit(
    text,
    {
      onError(code, _offset, _length, line, column) {
        const message = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
        first ??= { line: line + 1, column: column + 1, message: message.toLowerCase() };
      },
    },
    { allowEmptyContent: true, disallowComments: grammar === 'json', allowTrailingComma: grammar === 'jsonc' },
  );
  return first;
}
