// Which variables outlive their command, and when a command needs one that only the sandbox has vouched for.
import { basename } from 'node:path';
import { isHarmlessSetting, isPrivateVariable } from './shell/scope.js';
import type { Survey } from './survey.js';

/** Beside those that steer bash: they load code into any program, or are set anew for each command. */
const STEERS_PROGRAMS =
  /^(DYLD_.*|GCONV_PATH|LOCPATH|NLSPATH|GLIBC_TUNABLES|XDG_CONFIG_HOME|TMP|TEMP|TERM|EDITOR|VISUAL|\w*PAGER)$/;
const GIT_IDENTITY = /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)$/;
const LISTS_VARIABLES = ['env', 'printenv', 'export', 'set', 'declare'];
const LOOKS_UP_PROGRAMS = ['which', 'type', 'command', 'whereis'];

/** With null, it was unset. */
export function carriesOver(name: string, value: string | null): boolean {
  if (STEERS_PROGRAMS.test(name) || name === '_') return false;
  if (name === 'PATH') return Boolean(value);
  return isHarmless(name, value) || GIT_IDENTITY.test(name) || isPrivateVariable(name, {});
}

export const isHarmless = (name: string, value: string | null) => isHarmlessSetting(name, value ?? 'C');

/** Those of the `confined` variables that the command visibly uses. `survey` was made with them, and `usualPath` without. */
export function confinedInUse(command: string, confined: string[], survey: Survey, usualPath = ''): string[] {
  const { commands, places, situation } = survey;
  if (commands.some(({ name, args }) => LISTS_VARIABLES.includes(name) && args.length === 0)) return confined;
  const programs = commands.flatMap(({ name, program, args }) =>
    [program, ...(LOOKS_UP_PROGRAMS.includes(name) ? args : [])].map(({ value }) => value),
  );
  const lookUp = (name: string, path = '') =>
    path.split(':').find((folder) => !folder.startsWith('/') || places.kind(places.resolve(`${folder}/${name}`)));
  const leadsElsewhere = (name: string) =>
    name === basename(name) && lookUp(name, situation.env['PATH']) !== lookUp(name, usualPath);
  const words = new Set(command.match(/\w+/g));
  return confined.filter((name) => words.has(name) || (name === 'PATH' && programs.some(leadsElsewhere)));
}
