// `test`, `[` and `[[`. They look at no file's content, but a subscript in a variable's name can run a command.
import type { TestCommand, TestExpression } from 'unbash';
import type { Arg } from '../survey.js';
import { flagNode, type Context } from './context.js';
import { checkArithmetic, inspectChildren } from './expansions.js';
import type { Spot } from './scope.js';

const NUMERIC = /^-(eq|ne|lt|le|gt|ge)$/;
const NAMES_VARIABLE = /^-[vR]$/;

export function checkConditional(node: TestCommand, spot: Spot, context: Context): void {
  inspectChildren(node, spot, context);
  const pending: TestExpression[] = [node.expression];
  for (let test = pending.pop(); test; test = pending.pop()) {
    if (test.type === 'TestLogical') pending.push(...test.operands);
    else if (test.type === 'TestNot') pending.push(test.operand);
    else if (test.type === 'TestGroup') pending.push(test.expression);
    else if (test.type === 'TestUnary') {
      if (NAMES_VARIABLE.test(test.operator) && !/^\w+$/.test(test.operand.text)) {
        flagNode(context, 'unresolved', 'Tests a variable whose name could run hidden commands.', test);
      }
    } else if (NUMERIC.test(test.operator)) {
      for (const side of [test.left, test.right]) {
        checkArithmetic(side.text.replace(/^"(.*)"$/s, '$1').replace('~', '_'), side, spot, context);
      }
    }
  }
}

export function isPlainTest(name: string, all: Arg[]): boolean {
  const args = all.slice(all[0]?.value === '!' ? 1 : 0, name === '[' ? -1 : undefined);
  if (all.every((arg) => arg.known)) return !all.some((arg) => NAMES_VARIABLE.test(arg.value));
  if (all.some((arg) => !arg.known && arg.many)) return false;
  // With so few arguments, their number alone says which is the operator.
  const operator = args.length === 2 || args.length === 3 ? args.at(-2) : undefined;
  if (!operator?.known) return args.length === 1;
  if (args.length === 2) return /^-[defhnrswxzL]$/.test(operator.value);
  return NUMERIC.test(operator.value) || /^(==?|!=)$/.test(operator.value);
}
