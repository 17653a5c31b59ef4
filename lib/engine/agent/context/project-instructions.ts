import { type ContextFile, readSubfolderFiles } from '../../project/context-files.js';
import type { Action } from '../../policy/action.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { describeMasked, type LoadFilter, withNote } from '../../secrets/notes.js';
import { activeEntries } from '../conversation.js';
import { type Notify, warningOnce } from '../feed.js';
import type { Permissions } from '../approvals/permissions.js';

/** Tells the user, once in a conversation, of each context file that the model has to do without, or reads wrongly. */
export function warnOfUnread(log: SessionLog, notify: Notify, files: ContextFile[]): void {
  const warn = warningOnce(log, notify);
  for (const { path, problem, warning } of files) {
    if (problem) warn(`${path} could not be read (${problem}), so the model works without those instructions.`);
    if (warning) warn(warning);
  }
}

/** Without their secrets, and without the text of a file that a rule forbids reading. */
export async function filterContextFiles(files: ContextFile[], permissions: Permissions, secrets: LoadFilter) {
  if (files.length === 0) return files;
  const [forbids, filter] = await Promise.all([
    permissions.readGuard('deny'),
    secrets().then((loaded) => loaded.open()),
  ]);
  return files.map((file): ContextFile => {
    const rule = forbids?.(file.path);
    if (rule)
      return { ...file, text: '[A rule forbids reading this file.]', problem: `the rule ${rule.text} forbids it` };
    const filtered = filter(file.text);
    if (filtered.masked === 0) return file;
    const warning = [file.warning, `${file.path}: ${describeMasked(filtered.masked)} for the model.`]
      .filter(Boolean)
      .join(' ');
    return { ...file, text: withNote(filtered), warning };
  });
}

/** Brings the model the context files of each subfolder, when a call first touches it. */
export class SubfolderRules {
  constructor(
    private readonly log: SessionLog,
    private readonly permissions: Permissions,
    private readonly secrets: LoadFilter,
    private readonly notify: Notify,
  ) {}

  /** The context files of the subfolders that a call touched. `cwd` is where a command left off. */
  async find(action: Action, cwd?: string): Promise<ContextFile[]> {
    if (this.permissions.ignoresRules) return [];
    const touched = [
      ...(action.kind === 'read' ? [action.path] : []),
      ...(action.kind === 'write' ? action.paths : []),
      ...(action.kind === 'command' ? [action.cwd, cwd ?? action.cwd] : []),
    ];
    const found = await readSubfolderFiles(touched, this.log.header.cwd, this.permissions.project.arrivals.withholds);
    return filterContextFiles(found, this.permissions, this.secrets);
  }

  /** Adds the files that the model does not have yet. Store the result at once, or a parallel call repeats them. */
  addTo(text: string, files: ContextFile[]) {
    if (files.length === 0) return { text };
    const given = activeEntries(this.log.branch).flatMap(
      (entry) => (entry.type === 'tool_result' && entry.context_files) || [],
    );
    const fresh = files.filter(({ path }) => !given.includes(path));
    warnOfUnread(this.log, this.notify, fresh);
    const blocks = fresh.map((file) => `[The project's conventions for this folder, from ${file.path}:]\n${file.text}`);
    return {
      text: [text, ...blocks].join('\n\n'),
      context_files: fresh.length > 0 ? fresh.map(({ path }) => path) : undefined,
    };
  }
}
