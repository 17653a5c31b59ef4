import type { Assignment, Command as CommandNode } from 'unbash';
import type { Arg } from '../survey.js';
import { flagNode, type Context } from './context.js';
import { inspectChildren } from './expansions.js';
import { invoke } from './programs/invoke.js';
import { checkRedirects } from './redirects.js';
import {
  always,
  assign,
  isHarmlessSetting,
  isPrivateVariable,
  merge,
  scopeAt,
  type Outcome,
  type Spot,
} from './scope.js';
import { expandValue, expandWord } from './words.js';

/** Judges one simple command. `output` is what it prints, when its own text spells that out. */
export function checkSimpleCommand(node: CommandNode, spot: Spot, context: Context): Outcome & { output?: string } {
  const words = [node.name ?? [], node.args]
    .flat()
    .flatMap((word) =>
      word.type === 'Word' ? expandWord(word, spot, context) : asArg(word, assignedValue(word, spot, context), context),
    );

  let { variables } = spot;
  const settings: Arg[] = [];
  for (const assignment of node.prefix.filter((item) => item.type === 'Assignment')) {
    const { name } = assignment;
    const value = assignedValue(assignment, { ...spot, variables }, context);
    context.walker.step(context, variables.size / 10);
    variables = assign(variables, name, value);
    if (isHarmlessSetting(name, value) || (name === 'IFS' && words[0]?.value === 'read')) continue;
    if (words.length > 0) settings.push(asArg(assignment, value, context));
    else if (!isPrivateVariable(name, context.survey.situation.env)) {
      flagNode(context, 'unresolved', `Sets ${name}, which can change what later commands do.`, assignment);
    }
  }

  const stdin = checkRedirects(node.redirects, words.length > 0 ? spot : { ...spot, variables }, context);
  const before = scopeAt(spot);
  const [program, ...args] = words;
  if (!program) {
    const after = scopeAt({ ...spot, variables });
    return always(node.redirects.length > 0 ? merge(before, after) : after);
  }

  const first = node.prefix.find((item) => item.type === 'Assignment') ?? node.name ?? node;
  const span = context.locate({ pos: first.pos, end: (node.args.at(-1) ?? node.name ?? node).end });
  const outcome = invoke({ program, args, settings, span }, spot, { ...context, stdin }, true);
  // When a redirection fails, the command does not run. Some shells keep what was assigned before a builtin.
  const failed = merge(outcome.failed, before);
  const kept = (scope: typeof before) => (variables === spot.variables ? scope : merge(scope, { ...scope, variables }));
  return { ok: kept(outcome.ok), failed: kept(failed), output: outputOf(program, args, stdin) };
}

function outputOf(program: Arg, args: Arg[], stdin: string | undefined): string | undefined {
  if (program.value === 'cat') return stdin;
  if (program.value !== 'echo' && program.value !== 'printf') return undefined;
  const printed = args.filter((arg, at) => at > 0 || !/^(-[neE]+|%s(\\n)?)$/.test(arg.value));
  return printed.map((arg) => arg.value.replaceAll('\\n', '\n')).join(' ');
}

function assignedValue(assignment: Assignment, spot: Spot, context: Context): string | undefined {
  const { value, index, append } = assignment;
  if (!index && value.type === 'Word') {
    const text = expandValue(value, spot, context);
    return append ? undefined : text;
  }
  inspectChildren(assignment, spot, context);
  flagNode(context, 'unresolved', 'Sets an array, whose subscripts can run hidden commands.', assignment);
  return undefined;
}

function asArg(assignment: Assignment, value: string | undefined, context: Context): Arg {
  return {
    value: value === undefined ? assignment.text : `${assignment.name}=${value}`,
    known: value !== undefined,
    written: assignment.text,
    span: context.locate(assignment),
  };
}
