// The commands that change the shell itself.
import { resolve } from 'node:path';
import { pathOf, setOf, valuesOf, type Command } from '../../survey.js';
import type { Context } from '../context.js';
import { lookUp } from '../expansions.js';
import { parseOptions, spec } from './options.js';
import { always, assign, forget, isHarmlessSetting, isPrivateVariable, scopeAt } from '../scope.js';
import type { Outcome, Spot } from '../scope.js';

const READ_OPTIONS = spec('rsd:n:N:p:t:');
const SAFE_SET = /^([-+][euxv]+ |[-+][euxv]*o (pipefail|errexit|nounset|xtrace) )+$/;

/** After these, later commands may not mean what they seem to, so no rule covers them. */
const REDEFINERS = setOf(`
  alias bind builtin compgen complete declare enable fc getopts hash let local mapfile readarray readonly read set
  shopt trap typeset unset popd cd pushd`);

/** Undefined when the command is not such a builtin. */
export function checkBuiltin(command: Command, spot: Spot, context: Context): Outcome | undefined {
  const { name, args } = command;
  const { survey, walker } = context;
  const { env } = survey.situation;
  const scope = scopeAt(spot);
  const known = args.every((arg) => arg.known);

  if (name === 'cd' || name === 'pushd') {
    const cwds = destinations(command, spot, context);
    if (cwds) return { ok: { ...scope, cwds }, failed: scope };
  } else if (name === 'break' || name === 'continue' || name === 'exit' || name === 'return') {
    if (name !== 'exit') walker.mayJump(scope);
    return always(scope);
  } else if (name === 'set' && known && SAFE_SET.test(`${valuesOf(args).join(' ')} `)) return always(scope);
  else if (name === 'read') {
    const { operands, problem } = parseOptions(args, READ_OPTIONS);
    const names = valuesOf(operands);
    if (!problem && names.every((each) => isPrivateVariable(each, env))) {
      return always({ ...scope, variables: names.reduce((all, each) => assign(all, each), spot.variables) });
    }
  } else if (name === 'export') return checkExport(command, spot, context);
  else if (name === 'source' || name === '.') {
    command.runsInput = !args[0]?.known || args[0].value.startsWith('/dev/');
    const path = args[0] && pathOf(args[0], spot.cwd);
    if (path) survey.mention(path, { span: command.span, command });
    survey.flagCommand(command.runsInput ? 'opaque' : 'program', 'Runs a script inside the shell.', command);
    return always({ ...scope, variables: forget(spot.variables) });
  }
  if (!REDEFINERS.has(name)) return undefined;

  const moves = name === 'cd' || name === 'pushd' || name === 'popd';
  const reason = moves ? 'Moves to a folder that is not known beforehand.' : `Changes the shell itself with ${name}.`;
  survey.flagCommand('unresolved', reason, command);
  if (name === 'trap' || name === 'alias') {
    const code = args.map((arg) => ({ ...arg, value: arg.value.replace(/^[\w.-]+=/, '') }));
    survey.guess(command, () => code.forEach((arg) => walker.payload([arg], scope, { ...context, parent: command })));
  }
  if (moves) return { ok: { ...scope, cwds: [undefined] }, failed: scope };
  let variables = forget(spot.variables);
  for (const arg of args) {
    const [, variable, value] = /^(\w+)(?:=(.*))?$/s.exec(arg.value) ?? [];
    if (variable) variables = assign(variables, variable, arg.known ? value : undefined);
  }
  return always({ ...scope, variables });
}

function checkExport(command: Command, spot: Spot, { survey }: Context): Outcome {
  let { variables } = spot;
  if (command.args.length === 0) survey.flagCommand('program', 'Prints the environment, which may hold keys.', command);
  for (const arg of command.args) {
    const [, name, text] = /^(\w+)=(.*)$/s.exec(arg.value) ?? [];
    const value = arg.known ? text : undefined;
    if (name) variables = assign(variables, name, value);
    if (name && isHarmlessSetting(name, value)) continue;
    const reason = `Exports ${name ?? arg.value}, which can change what later commands do.`;
    survey.flagCommand(value === undefined ? 'unresolved' : 'program', reason, command);
  }
  return always({ cwds: [spot.cwd], variables });
}

/** Every folder that a successful `cd` may end in. */
function destinations(command: Command, spot: Spot, context: Context): string[] | undefined {
  const { survey } = context;
  const args = command.args.filter((arg, at) => at > 0 || !/^(--|-[LP])$/.test(arg.value));
  const target = args[0] ? args[0].value : command.name === 'cd' ? lookUp('HOME', spot, context) : undefined;
  if (target === undefined || args.length > 1 || args[0]?.known === false || /^[-+]/.test(target)) return undefined;
  const direct = pathOf({ value: target, known: true }, spot.cwd);
  if (direct === undefined) return undefined;

  const searched = /^(\/|\.\.?(\/|$))/.test(target) ? [] : (lookUp('CDPATH', spot, context)?.split(':') ?? []);
  const found = searched
    .map((entry) => resolve(spot.cwd ?? '/', entry, target))
    .filter((path) => survey.places.kind(survey.places.resolve(path)) === 'folder');
  // Bash takes `..` off the text of the path, and follows links first only if that fails or it is told to.
  const folders = [...new Set([...found, resolve(direct), survey.places.resolve(direct)])];
  for (const folder of folders) survey.read(folder, 'names', { span: command.span, command });
  return folders;
}
