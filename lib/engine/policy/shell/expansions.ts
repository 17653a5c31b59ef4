// Parameters, arithmetic and substitutions: their values, and whatever working them out would run.
import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type WordPart } from 'unbash';
import { mayGiveSecret } from '../../../base/secrets/names.js';
import { flagNode, type Context, type Located } from './context.js';
import { SET_BY_BASH, scopeAt, type Spot } from './scope.js';

const INTEGER = /^-?\d+$/;

export function lookUp(name: string, { cwd, variables }: Spot, { survey }: Context): string | undefined {
  if (SET_BY_BASH.test(name)) return undefined;
  if (variables.has(name)) return variables.get(name);
  if (name === 'PWD') return cwd;
  const { env, userHome } = survey.situation;
  if (Object.hasOwn(env, name)) return env[name];
  return name === 'HOME' ? userHome : undefined;
}

function variable(name: string, node: Located, spot: Spot, context: Context): string | undefined {
  if (!mayGiveSecret(name) || !context.survey.situation.env[name]) return lookUp(name, spot, context);
  flagNode(context, 'credential', `Uses $${name}, which may hold a credential.`, node);
  const flagged = context.survey.risks.at(-1);
  if (flagged) flagged.variable = name;
  return undefined;
}

/** The text that a part stands for, if it can be known. */
export function evaluate(part: WordPart, spot: Spot, context: Context): string | undefined {
  switch (part.type) {
    case 'SimpleExpansion':
      return variable(part.text.slice(1), part, spot, context);
    case 'ParameterExpansion':
      return parameter(part, spot, context);
    case 'CommandExpansion':
      if (part.text.startsWith('${')) flagNode(context, 'unresolved', 'Runs commands in the shell itself.', part);
      context.walker.substitution(part.script, part, scopeAt(spot), context);
      return /^\$\(pwd\)$|^`pwd`$/.test(part.text) ? spot.cwd : undefined;
    case 'ProcessSubstitution':
      context.walker.substitution(part.script, part, scopeAt(spot), context);
      return undefined;
    case 'ArithmeticExpansion':
      checkArithmetic(part.text.replace(/^\$\[(.*)\]$/s, '$1').replace(/^\$\(/, '('), part, spot, context);
      break;
    case 'ExtendedGlob':
      flagNode(context, 'unresolved', 'Uses an extended pattern, which cannot be checked.', part);
      break;
    default:
  }
  inspectChildren(part, spot, context);
  return undefined;
}

/** Judges all that expanding the children of a node would run, without needing their values. */
export function inspectChildren(node: SyntaxNode, spot: Spot, context: Context): void {
  const inner = { ...context, depth: context.depth + 1 };
  context.walker.step(inner);
  if (node.type === 'Word' && !node.parts) checkLiteral(node, context);
  forEachChild(node, (child) => {
    if (child.type === 'Literal') checkLiteral(child, context);
    else if (child.type === 'ArithmeticCommandExpansion') {
      context.walker.substitution(child.script, child, scopeAt(spot), inner);
    } else if (/(Expansion|Substitution|ExtendedGlob)$/.test(child.type)) evaluate(child as WordPart, spot, inner);
    else inspectChildren(child, spot, inner);
  });
}

/** A second line of defence: text that the parser took as plain must not look like an expansion. */
export function checkLiteral(node: Located & { text: string }, context: Context): void {
  const bare = node.text.replace(/\\(.)/gs, (_, char) => (char === '\n' ? '' : '_ '));
  if (/`|\$[({[\w]/.test(bare)) flagNode(context, 'opaque', 'Holds an expansion that cannot be read.', node);
}

function parameter(part: ParameterExpansionPart, spot: Spot, context: Context): string | undefined {
  const { operation, index, prefix } = part;
  const value = variable(part.parameter, part, spot, context);
  if (!operation && !index && !prefix && /^(\w+|[?#$@*!-])$/.test(part.parameter)) return value;

  inspectChildren(part, spot, context);
  context.walker.mayJump(scopeAt(spot));
  if (!isInert(part)) {
    flagNode(context, 'unresolved', 'Uses an expansion that can set variables or run hidden commands.', part);
  }
  const defaults = operation?.type === 'Default' && operation.operator !== '+' && operation.operator !== ':+';
  return defaults && !index && !prefix && value ? value : undefined;
}

function isInert({ operation, index, prefix, parameter: name, text }: ParameterExpansionPart): boolean {
  if (prefix === '!' || !/^(\w+|[?#$@*])$/.test(name) || (index && !/^(\d+|[@*])$/.test(index.text))) return false;
  // Whether quotes inside the braces protect anything depends on the quotes around them.
  if (/['<>]/.test(text) && /[$`(]/.test(text.slice(1))) return false;
  switch (operation?.type) {
    case undefined:
    case 'Remove':
    case 'Replace':
    case 'CaseModification':
      return true;
    case 'Default':
      return !operation.operator.endsWith('=');
    case 'Slice':
      return [operation.offset, operation.length].every((word) => !word || /^ ?-?\d*$/.test(word.text));
    default:
      return false;
  }
}

/** Bash evaluates the text of each variable as more arithmetic, and a subscript in that text can run a command. */
export function checkArithmetic(text: string, node: Located, spot: Spot, context: Context): void {
  context.walker.mayJump(scopeAt(spot));
  // In `a$b`, the two make the name of a third variable, so they are looked up as one, and not found.
  const numbers = text.replace(/\$[?#]|\$?([A-Za-z_][\w$]*)/g, (whole, name?: string) =>
    name === undefined || INTEGER.test(lookUp(name, spot, context) ?? '') ? '1' : whole,
  );
  if (!/^[\d\s+*/%()<>!&|^~?:,-]*$/.test(numbers.replace(/[=!]=|(?<![<>])[<>]=/g, '<')) || /\+\+|--/.test(numbers)) {
    flagNode(context, 'unresolved', 'Does arithmetic that sets variables or could run hidden commands.', node);
  }
}
