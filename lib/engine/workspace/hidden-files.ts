// Tells the model of the files that the sandbox hides. A refused open leaves no trace outside, so it goes by the output.
import { basename, dirname } from 'node:path';
import { escapeRegExp } from '../../base/escape.js';
import { isWithin, shortPath } from '../../base/paths.js';
import { isVariablesName } from '../../base/secrets/files.js';

const MOST_NAMED = 8;
const REFUSAL = /denied|not permitted|EACCES|EPERM|cannot (open|read|access)|can't open|unreadable/i;
/** The system's own words, which a test's title or a document is unlikely to have. */
const SURE_REFUSAL = /Permission denied|Operation not permitted|EACCES|EPERM/i;
const MOST_REFUSALS = 100;

export class HiddenFiles {
  /** As of the latest sandboxed command. */
  paths: string[] = [];

  constructor(
    private readonly workspace: { folder: string },
    private readonly hermesHome: string,
  ) {}

  /** A shell goes on after `source .env` has failed, and may end with status 0 and a wrong result. */
  lacksOwnFile(output: string): boolean {
    return this.refused(output, SURE_REFUSAL).some(this.isOwn);
  }

  /** Names those that the output was refused, and always the project's own: a loader of settings may say nothing. */
  explain(output: string): string | undefined {
    const refused = this.refused(output, REFUSAL);
    const named = [...new Set([...refused, ...this.paths.filter(this.isOwn)])];
    if (named.length === 0) return undefined;
    const list = named.slice(0, MOST_NAMED).map((path) => shortPath(path, this.workspace.folder));
    const more = named.length > MOST_NAMED ? ` and ${named.length - MOST_NAMED} more` : '';
    const why = refused.length > 0 ? ", for credentials or by the user's rule, so the result may be wrong" : '';
    return `The sandbox hides ${list.join(', ')}${more}${why}. If needed, repeat with unhide: [PATH]`;
  }

  /** Loaders also look in the folders above. */
  private readonly isOwn = (path: string) =>
    path !== this.hermesHome &&
    (isWithin(this.workspace.folder, path) ||
      (isWithin(dirname(path), this.workspace.folder) && isVariablesName(basename(path))));

  private refused(output: string, wording: RegExp): string[] {
    const lines = output.split('\n').filter((line) => wording.test(line));
    const refusals = lines.slice(0, MOST_REFUSALS).join('\n');
    const ending = (path: string) => (this.isOwn(path) ? basename(path) : path.split('/').slice(-2).join('/'));
    // Neither `process.env` nor `.env.example` is `.env`.
    const isNamed = (name: string) => new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?!\\.?[\\w-])`).test(refusals);
    return refusals ? this.paths.filter((path) => isNamed(ending(path))) : [];
  }
}
