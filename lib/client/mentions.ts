import { messageOf } from '../base/errors.js';
import type { Attachment } from '../protocol/shapes.js';
import type { SessionLink } from './session-link.js';

const MAX_ATTACHMENTS = 20;

/** Adds the mentions that name a file of the workspace. Any other stays a word of the message. */
export async function attachMentions(
  link: SessionLink,
  mentions: string[],
  given: Attachment[],
  warn: (message: string) => void,
) {
  const attachments = [...given];
  for (const path of mentions) {
    // A message that came back from the queue still has its files.
    if (given.some((one) => 'ref' in one && (one.name === path || path.endsWith(`/${one.name}`)))) continue;
    try {
      const { paths, truncated } = await link.request('workspace.files', { query: path.slice(0, 1000), limit: 1 });
      if (paths[0] !== path && truncated && /[./]/.test(path))
        throw new Error("it is not among the workspace's files.");
      if (paths[0] !== path) continue;
      if (attachments.length >= MAX_ATTACHMENTS) throw new Error(`a message takes ${MAX_ATTACHMENTS} files at most.`);
      await link.request('attachment.check', { attachment: { path } });
      attachments.push({ path });
    } catch (error) {
      warn(`@${path} goes as a name only: ${messageOf(error)}`);
    }
  }
  return attachments.length > 0 ? attachments : undefined;
}
