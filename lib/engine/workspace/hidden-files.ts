// Tells the model of the files that the sandbox hides. A refused open leaves no trace outside, so it goes by the output.
import { basename, dirname } from 'node:path';
import { isWithin, shortPath } from '../../base/paths.js';
import { isVariablesName } from '../../base/secrets/files.js';

const MOST_NAMED = 8;
const REFUSAL = /denied|not permitted|EACCES|EPERM|cannot (open|read|access)|can't open|unreadable/i;
const MOST_REFUSALS = 100;

export class HiddenFiles {
  /** As of the latest sandboxed command. */
  paths: string[] = [];
  private readonly told: Set<string>;

  constructor(
    private readonly workspace: string,
    hermesHome: string,
  ) {
    // No project's build needs it.
    this.told = new Set([hermesHome]);
  }

  /** Names those that the output was refused, and the project's own: once unprompted, and after every failure. */
  explain(output: string, hasFailed: boolean): string | undefined {
    const refusals = output
      .split('\n')
      .filter((line) => REFUSAL.test(line))
      .slice(0, MOST_REFUSALS)
      .join('\n');
    const isOwn = (path: string) => isWithin(this.workspace, path) || isWithin(dirname(path), this.workspace);
    const ending = (path: string) => (isOwn(path) ? basename(path) : path.split('/').slice(-2).join('/'));
    const met = this.paths.filter((path) => refusals.includes(ending(path)));
    // A loader of settings may say nothing, and go on with its defaults.
    const own = this.paths.filter(
      (path) => isOwn(path) && (isWithin(this.workspace, path) || isVariablesName(basename(path))),
    );
    const named = [...new Set([...met, ...own.filter((path) => hasFailed || !this.told.has(path))])];
    if (named.length === 0) return undefined;
    for (const path of named) this.told.add(path);
    const list = named.slice(0, MOST_NAMED).map((path) => shortPath(path, this.workspace));
    const more = named.length > MOST_NAMED ? ` and ${named.length - MOST_NAMED} more` : '';
    return (
      `The sandbox hides ${list.join(', ')}${more}, for credentials or by the user's rule. Opening one fails, and a ` +
      'program that ignores this gives a wrong result. If a command needs one, repeat it with unhide: [PATH]'
    );
  }
}
