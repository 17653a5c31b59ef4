import { basename, dirname } from 'node:path';
import { pathOf, setOf, type Command, type Survey } from '../../survey.js';
import { checkBuiltin } from './builtins.js';
import type { Context } from '../context.js';
import { checkDangers } from './dangers.js';
import { checkFind } from './find.js';
import { checkGit } from './git.js';
import { presetsOf } from './presets.js';
import { checkSignIn } from './sign-in.js';
import { checkReader } from './readers.js';
import { always, scopeAt, type Outcome, type Spot } from '../scope.js';
import { checkShell } from './shells.js';
import { checkUnknown } from './unknown.js';
import { checkWrapper, type Invocation, type Runner } from './wrappers.js';

const SYSTEM_FOLDERS = setOf('/bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin');
const NOT_FROM_PATH = setOf(': true false echo printf pwd test [ type command builtin exec eval');

/** Judges one program with its arguments. `inShell` is false where another program starts it, so no builtin applies. */
export function invoke(invocation: Invocation, spot: Spot, outer: Context, inShell: boolean): Outcome {
  const context = { ...outer, depth: outer.depth + 1 };
  const { survey } = context;
  const { program, settings } = invocation;
  context.walker.step(context);
  // macOS finds `RM` too, and a name in another case must not slip past the floor.
  const name = basename(program.value).toLowerCase();
  const command: Command = { ...invocation, name, cwd: spot.cwd, parent: context.parent };
  const unchanged = always(scopeAt(spot));
  survey.commands.push(command);
  checkDangers(command, context.stdin, survey);

  if (!program.known || program.glob) {
    command.runsInput = true;
    survey.flagCommand('opaque', 'Runs a program whose name is not known beforehand.', command);
    return unchanged;
  }
  for (const setting of settings) {
    const reason = `Sets ${setting.value.split('=')[0]}, which can change what a program does.`;
    survey.flag('program', reason, { span: setting.span, command });
  }

  const builtin = inShell && program.value === name;
  const changed = builtin ? checkBuiltin(command, spot, context) : undefined;
  if (changed) return changed;

  const genuine = (builtin && NOT_FROM_PATH.has(name)) || isInstalled(command, survey);
  const runner: Runner = {
    context: { ...context, parent: command },
    spot,
    builtin,
    run: (inner, { cwd, shell = false } = { cwd: spot.cwd }) => invoke(inner, { ...spot, cwd }, runner.context, shell),
  };
  const before = survey.risks.length;
  const outcome = checkWrapper(command, runner) ?? checkShell(command, runner);
  const understood =
    outcome !== undefined ||
    (name === 'find'
      ? checkFind(command, runner)
      : name === 'git'
        ? checkGit(command, survey)
        : checkReader(command, survey));

  if (name === 'git' && program.value.includes('/')) {
    survey.flagCommand(
      'program',
      "Names git by its path, which leaves the repository's settings free to run programs.",
      command,
    );
  }
  if (!understood) checkUnknown(command, survey);
  checkSignIn(command, survey);
  if (!survey.guessing) command.presets = presetsOf(command, genuine, survey);
  const flagged = survey.risks.slice(before).some((risk) => risk.command === command && risk.kind === 'program');
  if (!genuine && !flagged) {
    survey.flagCommand('program', `Runs ${program.value}, which may not be the system's own ${name}.`, command);
  }
  return outcome ?? unchanged;
}

/** Whether the name leads to an installed program, and not to one that the project supplies. */
function isInstalled({ program, name, cwd }: Command, { places, situation }: Survey): boolean {
  if (basename(program.value) !== name) return false;
  if (program.value.includes('/')) return SYSTEM_FOLDERS.has(dirname(program.value));
  return (situation.env['PATH'] ?? '/usr/bin').split(':').every((entry) => {
    if (SYSTEM_FOLDERS.has(entry)) return true;
    const candidate = pathOf({ value: `${entry || '.'}/${name}`, known: true }, cwd);
    if (candidate === undefined) return false;
    if (!places.kind(candidate)) return true;
    const inProject = [dirname(candidate), candidate].some((path) => places.inReach(places.resolve(path)));
    return entry.startsWith('/') && !inProject;
  });
}
