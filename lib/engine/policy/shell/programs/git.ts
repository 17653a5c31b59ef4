import { basename } from 'node:path';
import { compileGlob } from '../../glob.js';
import { asLocalGit, isBeside, isPlainGitVariable } from '../../local-git.js';
import { SYSTEM_GITS } from '../../protected-paths.js';
import { isCredentialName } from '../../../../base/secrets/files.js';
import { pathOf, setOf, valuesOf, type Arg, type Command, type Survey } from '../../survey.js';
import { GIT_READERS, type GitReader } from './git-table.js';
import { GLOBALS_WITH_VALUE, isSafeGlobal } from './git-words.js';
import { has, looseOperands, mentionsOption, parseOptions, valuesFor, type Parsed } from './options.js';
import { checkCredentialsBelow, readOperand } from './operands.js';
import { repositoryAround, sweepGit } from './sweeps.js';
import { checkUnknown } from './unknown.js';

const CAN_DISCARD = setOf('push reset checkout switch branch');
const CHANGES_REPOSITORY = setOf(`
  add am branch checkout cherry-pick clone commit config fetch gc init merge mv notes prune pull push rebase remote
  reset restore revert rm stash submodule switch tag update-index update-ref worktree bisect`);

const MAY_SET_PATH = /\bPATH\b|(^|[;&|(\n]|-[a-z]*c)\s*(source|\.|eval) /;

export function checkGit(command: Command, survey: Survey): true {
  const { args } = command;
  let { cwd } = command;
  let problem: Arg | undefined;
  let at = 0;
  for (let arg = args[at]; arg?.value.startsWith('-'); arg = args[++at]) {
    const value = GLOBALS_WITH_VALUE.has(arg.value) ? args[++at] : undefined;
    if (arg.value === '-C' && value && !value.many) {
      readOperand(value, 'names', { ...command, cwd }, survey);
      cwd = pathOf(value, cwd);
    } else if (!isSafeGlobal(arg.value, value?.value)) problem ??= arg;
  }
  const verb = args[at]?.value ?? 'version';
  const rest = args.slice(at + 1);
  const loss = lossReason(verb, rest, cwd, survey);
  if (loss) survey.flagCommand('destructive', loss, command);
  // A saved `git push *` must not cover what may turn out to be `--force`.
  else if (CAN_DISCARD.has(verb) && rest.some((arg) => !arg.known)) {
    survey.flagCommand('unresolved', `Gives git ${verb} an argument that is not known beforehand.`, command);
  }

  const nested = GIT_READERS.get(`${verb} ${rest[0]?.value}`);
  const reader = nested ?? (verb.includes(' ') ? undefined : GIT_READERS.get(verb));
  const parsed = reader && parseOptions(rest.slice(nested ? 1 : 0), reader.options);
  problem ??= parsed && reader && (parsed.problem ?? unsafeUse(verb, reader, parsed));
  if (reader && parsed && !problem) {
    if ((verb === 'status' || verb === 'diff') && args.every(({ known, glob }) => known && !glob))
      command.git = 'compares';
    const placed = cwd === command.cwd ? command : { ...command, cwd };
    checkOperands(verb, reader, parsed, placed, survey);
    sweepGit(valuesOf(args.slice(at, at + (nested ? 2 : 1))), rest.slice(nested ? 1 : 0), parsed, placed, survey);
  } else if (CHANGES_REPOSITORY.has(verb)) {
    const reason = `Changes the repository with git ${verb}.`;
    checkUnknown(command, survey, reason);
    survey.flagCommand('repository', reason, command);
    if (!loss && cwd !== undefined) checkLocal(command, survey.places.resolve(cwd), survey);
  } else {
    const what = problem ? `Runs git with ${problem.value}` : `Runs git ${verb}`;
    checkUnknown(command, survey, `${what}, which is not known to be read-only.`);
    if (problem && !problem.known)
      survey.flagCommand('unresolved', `${what}, which is not known to be read-only.`, command);
  }
  return true;
}

/** Marks the command if the sandbox can run it, and with the right result. */
function checkLocal(command: Command, cwd: string, survey: Survey): void {
  const { places, situation } = survey;
  const local = asLocalGit(command.args);
  const steers = ({ value }: Arg) => {
    const [name = '', ...rest] = value.split('=');
    return /^(GIT_|PATH$|HOME$|XDG_)/.test(name) && !isPlainGitVariable(name, rest.join('='));
  };
  if (!local || !findsStandIn(command) || command.settings.some(steers) || !places.inWorkspace(cwd)) return;
  // Where the workspace is part of a larger repository, the files around it would have to change too.
  if (local.checksOut && !places.inWorkspace(repositoryAround(cwd, places))) return;
  if (local.maySign && situation.signsCommits) {
    return survey.flagCommand('sign-in', 'Signs with your key, as your git settings demand.', command);
  }
  for (const target of local.targets) {
    const path = pathOf(target, cwd) ?? '/';
    const isNewWorktree = local.verb === 'worktree add' && !places.kind(places.resolve(path));
    if (!isNewWorktree || !isBeside(places.workspace, places.resolve(path)))
      survey.write(path, { span: target.span, command }, { implied: true, deep: true });
  }
  command.git = local.maySign ? 'commits' : 'changes';
}

/** Only the command's own shell keeps the sandbox's git first on PATH. What it starts could lose it. */
function findsStandIn({ program, parent }: Command): boolean {
  if (program.value !== 'git') return !parent && SYSTEM_GITS.includes(program.value);
  for (let above = parent; above; above = above.parent) {
    if (above.name.endsWith('sh') && MAY_SET_PATH.test(valuesOf(above.args).join(' '))) return false;
    if (above.name === 'command' && above.args[0]?.value === '-p') return false;
  }
  return true;
}

function unsafeUse(verb: string, { listsWith }: GitReader, parsed: Parsed): Arg | undefined {
  const { operands } = parsed;
  // These placeholders check signatures, which runs the program that the repository names.
  const signature = valuesFor(parsed, '--format', '--pretty', '--sort', '--group').find((arg) =>
    /%[-+ ]?G|signature/.test(arg.value),
  );
  if (signature) return signature;
  // Some subcommands drop the `--` and hand what follows it to `git log`.
  const dashed = verb === 'grep' ? undefined : operands.find((arg) => arg.value.startsWith('-') || !arg.known);
  if (dashed) return dashed;
  if (listsWith && !has(parsed, ...listsWith)) return operands[0];
  if (verb === 'symbolic-ref') return operands[1];
  // One operand reads a setting, unless it is a subcommand such as `edit`.
  if (verb === 'config' && !has(parsed, '--get', '--get-all', '--get-regexp')) {
    return operands[0]?.value.includes('.') ? operands[1] : operands[0];
  }
  return undefined;
}

function checkOperands(verb: string, reader: GitReader, parsed: Parsed, command: Command, survey: Survey): void {
  readOperand({ value: '.', written: '.', known: true, span: command.span }, 'names', command, survey);
  for (const { value, reads } of parsed.options) if (value && reads) readOperand(value, 'content', command, survey);

  const operands = parsed.operands.slice(verb === 'grep' && !has(parsed, '-e', '-f') ? 1 : 0);
  const summary =
    has(parsed, '--stat', '--name-only', '--name-status', '--numstat') && !has(parsed, '-p', '-u', '--patch');
  const logOnly =
    verb === 'log' && parsed.options.every(({ name }) => /^--(oneline|all|follow|format|pretty)$|^-n$/.test(name));
  const content = reader.content && !logOnly && !(summary && verb !== 'show' && parsed.options.length === 1);
  const ranges = verb === 'blame' || verb === 'annotate' ? [] : valuesFor(parsed, '-L');
  for (const arg of [...operands, ...ranges]) {
    // In `HEAD:path` and `-L 1,5:path`, a path follows the colon.
    const file = { ...arg, value: arg.value.replace(/^.*:(\([^)]*\))?/s, '') || '.' };
    const untracked = has(parsed, '--no-index');
    for (const each of file.value === arg.value ? [arg] : ranges.includes(arg) ? [file] : [arg, file]) {
      readOperand(each, untracked ? 'tree' : content ? 'content' : 'names', command, survey);
    }
    // After a revision, a path starts at the top of the repository.
    if (content && command.cwd && /^[^:]*:(?!\.\.?\/)[^(!^]/.test(arg.value) && !ranges.includes(arg)) {
      const cwd = repositoryAround(survey.places.resolve(command.cwd), survey.places);
      if (cwd !== command.cwd) survey.mention(`${cwd}/${file.value}`, { span: arg.span, command });
    }
    if (untracked) checkCredentialsBelow(arg, command, survey);
    if (content && !/^:[!^]|exclude\)/.test(arg.value) && picksCredentials(basename(file.value))) {
      survey.flag('credential', `Reads ${file.value}, which may hold credentials.`, { span: arg.span, command });
    }
  }
}

/** Git expands wildcards itself. */
function picksCredentials(name: string): boolean {
  if (isCredentialName(name) || !/[*?[]/.test(name)) return false;
  const matches = compileGlob(name);
  return !matches('.a') && ['.env', '.env.local'].some(matches);
}

function lossReason(verb: string, args: Arg[], cwd: string | undefined, { places }: Survey): string | undefined {
  const option = (letters: string, ...names: string[]) => mentionsOption(args, letters, ...names);
  const operands = looseOperands(args);
  const [first] = valuesOf(operands);
  const discards = 'Throws away changes that were never committed.';
  switch (verb) {
    case 'reset':
      return option('', 'hard', 'merge') ? discards : undefined;
    case 'clean':
      return option('n', 'dry-run') && !option('e') ? undefined : 'Deletes files that git does not track.';
    case 'restore':
      return option('S', 'staged') && !option('W', 'worktree') ? undefined : discards;
    case 'switch':
      return option('fC', 'force', 'discard-changes') ? discards : undefined;
    case 'checkout': {
      const isFile = (arg: Arg) => /[*?:]/.test(arg.value) || places.kind(pathOf(arg, cwd) ?? '/') !== undefined;
      const paths = valuesOf(args).includes('--') || (!option('b') && (operands.length > 1 || operands.some(isFile)));
      return paths || option('fpB', 'force', 'ours', 'theirs', 'pathspec-from-file') ? discards : undefined;
    }
    case 'push': {
      const forced = option('fd', 'force-with-lease', 'force-if-includes', 'delete', 'mirror', 'prune');
      return forced || operands.some((arg) => /^[+:]/.test(arg.value))
        ? 'Overwrites or deletes history on a remote.'
        : undefined;
    }
    case 'branch':
      return option('DMCf', 'force') ? 'Deletes or overwrites a branch, even if it was never merged.' : undefined;
    case 'stash':
      return first === 'drop' || first === 'clear' ? 'Throws away stashed changes.' : undefined;
    case 'rm':
    case 'worktree':
    case 'submodule':
      return option('f', 'force') && !option('', 'cached') ? discards : undefined;
    case 'reflog':
      return first === 'expire' || first === 'delete' ? 'Erases the record that lost commits are found by.' : undefined;
    case 'gc':
      return option('', 'prune') ? 'Erases commits that no branch holds.' : undefined;
    case 'prune':
    case 'filter-branch':
    case 'filter-repo':
      return 'Rewrites or erases history.';
    default:
      return undefined;
  }
}
