import { badArguments } from '../../protocol/errors.js';
import { formatTranscript } from '../../protocol/transcript.js';
import { tail } from '../../base/clip.js';
import { lastEntry } from '../agent/conversation.js';
import { checkTitle } from '../store/sessions/archive.js';
import type { CommandHandler } from './command.js';

const SIDE_QUESTION =
  'You are shown a conversation between a user and a coding agent, and a side question of theirs. Answer it briefly, ' +
  'from the conversation and what you know. You have no tools, and the agent will not see this.';
// About half of the window, at four characters a token.
const CHARACTERS_PER_WINDOW_TOKEN = 2;

export const title: CommandHandler<'title'> = async ({ session, args: { name } }) => {
  const { log, services } = session;
  if (!name) return log.header.title || 'This session has no title yet; /title NAME gives it one.';
  await log.rename(checkTitle(services.config.home.sessions, session.id, name));
  session.publishState();
  return `Title: ${log.header.title}`;
};

export const branch: CommandHandler<'branch'> = ({ session, args: { name } }) => {
  const { log, services } = session;
  if (!lastEntry(log.branch, 'user')) return 'There is nothing to branch yet.';
  const id = log.copyTo(name ? checkTitle(services.config.home.sessions, '', name) : `Branch of ${log.header.title}`);
  return { type: 'exec', output: `Branched to ${id}. The original stays as ${session.id}.`, switch_to: id };
};

export const retry: CommandHandler<'retry'> = ({ session }) => {
  const last = lastEntry(session.log.branch, 'user');
  if (!last) return 'There is no message to send again.';
  if (last.attachments) throw badArguments('That message had attachments; use /undo, and attach them again.');
  session.turns.rewind(last, 'Trying again. Files that the last turn changed stay as they are.');
  return { type: 'send', message: last.text, display: last.display ?? last.text };
};

export const btw: CommandHandler<'btw'> = ({ session, args: { question }, signal }) => {
  const messages = session.feed.transcript.filter(
    (item) => item.role !== 'reasoning' && !(item.role === 'tool' && item.by_user),
  );
  const whole = formatTranscript({ session_id: session.id, title: 'Conversation', messages }, 'md');
  const text = `${tail(whole, session.model.contextWindow * CHARACTERS_PER_WINDOW_TOKEN)}\n\nSide question: ${question}`;
  return session.agent.sideRequest({ task: 'btw', system: SIDE_QUESTION, messages: [{ role: 'user', text }], signal });
};
