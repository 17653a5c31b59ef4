import { parse, type ParserPlugin } from '@babel/parser';
import type { Problem } from '../problem.js';

const PROPOSALS: ParserPlugin[] = [
  'decoratorAutoAccessors',
  'deferredImportEvaluation',
  'deprecatedImportAssert',
  'exportDefaultFrom',
  'sourcePhaseImports',
  'v8intrinsic',
];
/** A file's name does not say which of these its tools take, so it is sound if it fits one. */
const DIALECTS: Record<'javascript' | 'typescript', ParserPlugin[][]> = {
  javascript: [
    ['jsx', 'decorators'],
    ['jsx', 'decorators-legacy', ['flow', { all: true }]],
  ],
  typescript: [
    ['typescript', 'decorators-legacy'],
    ['typescript', 'decorators-legacy', 'jsx'],
    ['typescript', 'decorators'],
  ],
};

/** Of the errors that the parser can go on from, those that are errors in any setting. */
const CERTAIN =
  /^(MissingSemicolon|UnexpectedToken|Unterminated|MissingClosingTag|UnwrappedAdjacentJSX|InvalidLhs|NoCatchOrFinally|AwaitNotInAsyncContext)/;

export function parseScript(text: string, language: keyof typeof DIALECTS): Problem | undefined {
  let furthest: { pos: number; message: string; loc: { line: number; column: number } } | undefined;
  for (const plugins of DIALECTS[language]) {
    try {
      // What it can recover from is mostly a matter of context, such as `await` or `return` at the top.
      const { errors } = parse(text, {
        sourceType: 'unambiguous',
        errorRecovery: true,
        plugins: [...plugins, ...PROPOSALS],
      });
      const isTyped = plugins.includes('typescript');
      const certain = errors?.find(
        ({ reasonCode }) => CERTAIN.test(reasonCode) || (!isTyped && reasonCode === 'VarRedeclaration'),
      );
      if (!certain) return undefined;
      throw certain;
    } catch (thrown) {
      const error = thrown as NonNullable<typeof furthest>;
      if (!error.loc) return undefined;
      if (!furthest || error.pos > furthest.pos) furthest = error;
    }
  }
  if (!furthest) return undefined;
  const { loc, message } = furthest;
  return { line: loc.line, column: loc.column + 1, message: message.replace(/ \(\d+:\d+\)$/, '') };
}
