import { type ContextFile, readSubfolderFiles } from '../../project/context-files.js';
import type { Action } from '../../policy/action.js';
import { activeEntries } from '../conversation.js';
import type { SessionScope } from '../session/scope.js';
import { warnOfUnread } from './unread-context.js';

/** The context files of the subfolders that a call touched. `cwd` is where a command left off. */
export async function findSubfolderRules(session: SessionScope, action: Action, cwd?: string): Promise<ContextFile[]> {
  if (session.permissions.ignoresRules) return [];
  const touched = [
    ...(action.kind === 'read' ? [action.path] : []),
    ...(action.kind === 'write' ? action.paths : []),
    ...(action.kind === 'command' ? [action.cwd, cwd ?? action.cwd] : []),
  ];
  return readSubfolderFiles(touched, session.log.header.cwd);
}

/** Adds the files that the model does not have yet. Store the result at once, or a parallel call repeats them. */
export function withRules(session: SessionScope, text: string, files: ContextFile[]) {
  if (files.length === 0) return { text };
  const given = activeEntries(session.log.branch).flatMap(
    (entry) => (entry.type === 'tool_result' && entry.context_files) || [],
  );
  const fresh = files.filter(({ path }) => !given.includes(path));
  warnOfUnread(session, fresh);
  const blocks = fresh.map((file) => `[The project's conventions for this folder, from ${file.path}:]\n${file.text}`);
  return {
    text: [text, ...blocks].join('\n\n'),
    context_files: fresh.length > 0 ? fresh.map(({ path }) => path) : undefined,
  };
}
