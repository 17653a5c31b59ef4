import type { ContextFile, Sources } from '../../project/context-file.js';
import { type Instructions, readContextFiles, readSubfolderFiles } from '../../project/context-files.js';
import type { Found } from '../../project/found.js';
import { farPathsOf, isMountedFrom, localPathOf } from '../../workspace/far/mounts.js';
import { realFileOf } from '../../workspace/instruction-files.js';
import type { Action } from '../../policy/action.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { describeMasked, type LoadFilter, withNote } from '../../secrets/notes.js';
import { activeEntries } from '../conversation.js';
import { type Notify, warningOnce } from '../feed.js';
import type { Permissions } from '../approvals/permissions.js';

const ROLES = { users: "The user's own instructions", reference: 'Information that the instructions refer to' };

export function asPromptText({ path, text, role }: ContextFile): string {
  const tag = role === 'reference' ? 'file' : 'instructions';
  return `${role ? ROLES[role] : "The project's instructions"}, from ${path}:\n<${tag}>\n${text}\n</${tag}>`;
}

/** Unless it is done `quietly`, a file that appeared during a sandboxed command raises its question. */
async function sourcesFor(permissions: Permissions, quietly?: 'quietly'): Promise<Sources> {
  const { project } = permissions;
  // Broken settings are reported by whatever needs their rules.
  await project.readSettings().catch(() => {});
  const settings = project.claude.flatMap((folder) => folder.settings);
  let guard: ReturnType<Permissions['readGuard']> | undefined;
  return {
    skips: quietly ? project.arrivals.holdsBack : project.arrivals.withholds,
    usersFolder: project.usersFolder,
    usesUsers: project.claude[0]?.place.owner === 'user' && project.usersTrust === 'trusted',
    excludes: settings.flatMap(({ value }) => value['claudeMdExcludes']).filter((glob) => typeof glob === 'string'),
    isCredential: project.credentialTest(),
    trustInOutside: (real) => project.trustInOutside(real),
    async obstacleTo(paths, isImport) {
      const guards = await (guard ??= permissions.readGuard('deny', 'ask'));
      const rule = paths.flatMap((path) => guards?.(path) ?? []).find(({ effect }) => isImport || effect === 'deny');
      if (rule) return `the rule ${rule.written ?? rule.text} guards it`;
      const rules = isImport ? project.claudePermissions.flatMap(({ file }) => file.rules) : [];
      const isDoubted = rules.some((each) => each.doubt && each.kind === 'tool' && each.tool('read_file'));
      return isDoubted ? 'settings that are not understood may forbid reading it' : undefined;
    },
  };
}

/** The instructions that always hold: the user's own, and those of the folder in which the work is done. */
export async function standingInstructions(
  permissions: Permissions,
  cap: number,
  quietly?: 'quietly',
): Promise<Instructions> {
  const { workspace, launchFolder } = permissions;
  const here = await readContextFiles(launchFolder, cap, await sourcesFor(permissions, quietly));
  const { far } = workspace;
  if (!far) return here;
  await workspace.open();
  if (isMountedFrom(workspace, launchFolder)) return asNamedThere(here, permissions);
  const { readFarInstructions } = await import('../../project/far-project.js');
  const users = here.files.filter(({ role }) => role === 'users');
  return { files: [...users, ...(await readFarInstructions(workspace, far, cap))], leftOut: [] };
}

async function instructionsFor(touched: string[], permissions: Permissions): Promise<Instructions> {
  const { workspace, launchFolder } = permissions;
  const { far } = workspace;
  if (far && !isMountedFrom(workspace, launchFolder)) {
    const { readFarSubfolders } = await import('../../project/far-project.js');
    // The call has run, and keeps its result. The next one in that folder brings them.
    return { files: far.isLinked ? await readFarSubfolders(touched, workspace, far).catch(() => []) : [], leftOut: [] };
  }
  const paths = far ? touched.flatMap((path) => localPathOf(far.mounts, path) ?? []) : touched;
  return asNamedThere(await readSubfolderFiles(paths, launchFolder, await sourcesFor(permissions)), permissions);
}

function asNamedThere({ files, leftOut }: Instructions, { workspace }: Permissions): Instructions {
  const named = files.map((file) => {
    const [path] = farPathsOf(workspace.far?.mounts ?? [], file.path);
    return path ? { ...file, path, real: realFileOf(file.path) } : file;
  });
  return { files: named, leftOut };
}

export function warnOfLeftOut(log: SessionLog, notify: Notify, leftOut: Found[]): void {
  for (const { path, state, reason, isMinor } of leftOut) {
    const advice = state === 'waits' ? ' /trust review allows it.' : '';
    if (!isMinor) warningOnce(log, notify)(`${path} is left out of the instructions: ${reason}.${advice}`);
  }
}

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
    const rule = forbids && (forbids(file.path) ?? forbids(file.real ?? realFileOf(file.path) ?? file.path));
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
    ].filter((path) => path !== this.log.header.cwd);
    if (touched.length === 0) return [];
    const { files, leftOut } = await instructionsFor(touched, this.permissions);
    warnOfLeftOut(this.log, this.notify, leftOut);
    return filterContextFiles(files, this.permissions, this.secrets);
  }

  /** Adds the files that the model does not have yet. Store the result at once, or a parallel call repeats them. */
  addTo(text: string, files: ContextFile[]) {
    if (files.length === 0) return { text };
    const results = activeEntries(this.log.branch).flatMap((entry) =>
      entry.type === 'tool_result' && entry.context_files ? entry : [],
    );
    const given = results.flatMap(({ context_files = [] }) => context_files);
    const isRepeat = (file: ContextFile) =>
      results.some((result) => `${result.text}\n\n`.includes(`:]\n${file.text}\n\n`));
    const fresh = files.filter((file) => !given.includes(file.path) && !(file.isShared && isRepeat(file)));
    warnOfUnread(this.log, this.notify, fresh);
    const blocks = fresh.map((file) => {
      const what = file.role
        ? ROLES[file.role]
        : `The project's conventions for ${file.isShared ? 'such files' : 'this folder'}`;
      if (isRepeat(file)) return `[${what}, from ${file.path}, are the same as some given earlier.]`;
      return `[${what}, from ${file.path}:]\n${file.text}`;
    });
    return {
      text: [text, ...blocks].join('\n\n'),
      context_files: fresh.length > 0 ? fresh.map(({ path }) => path) : undefined,
    };
  }
}
