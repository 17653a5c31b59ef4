import type { ContextFile } from '../knowledge/context-files.js';
import type { SessionScope } from './scope.js';

/** What the model gets in place of the file's text. */
const STAND_IN = /^\[This file could not be read \((.+)\)\. Tell the user\.\]$/;

/** Tells the user, once in a conversation, of each context file that the model has to do without. */
export function warnOfUnread(session: SessionScope, files: ContextFile[]): void {
  for (const file of files) {
    const [, cause] = STAND_IN.exec(file.text) ?? [];
    if (!cause) continue;
    const text = `${file.path} could not be read (${cause}), so the model works without those instructions.`;
    const isKnown = session.log.branch.some((entry) => entry.type === 'notice' && entry.text === text);
    if (!isKnown) session.notify('warning', text);
  }
}
