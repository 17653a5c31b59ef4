import type { ContextFile } from '../../project/context-files.js';
import type { SessionScope } from '../session/scope.js';

/** Tells the user, once in a conversation, of each context file that the model has to do without. */
export function warnOfUnread(session: SessionScope, files: ContextFile[]): void {
  for (const { path, problem } of files) {
    if (!problem) continue;
    const text = `${path} could not be read (${problem}), so the model works without those instructions.`;
    if (!session.log.hasNotice(text)) session.notify('warning', text);
  }
}
