// What the model said before the call that is being asked about.
import type { State } from '../../state/state.js';
import { sliceOf } from '../../state/transcript.js';
import { chatFeed } from './view.js';

const MOST_CHARACTERS = 600;
const ROWS_OF_WORDS = 2;

/** `rows` is the height that the chat needs to show their end. */
export function lastWords(state: State, width: number): { text: string; rows: number } | undefined {
  const { entries, calls } = state.transcript;
  const prompt = state.dialog?.prompt;
  if (prompt?.kind !== 'approval') return undefined;
  const call = calls.findLast(({ id }) => id === prompt.tool_id);
  if (call?.parent_id || call?.by_user) return undefined;
  const index = entries.findLastIndex(({ role }) => role === 'assistant' || role === 'user');
  const entry = entries[index];
  if (entry?.role !== 'assistant') return undefined;

  const feed = chatFeed(state, width);
  let rows = ROWS_OF_WORDS;
  for (let block = feed.length - 1; block > index && rows < state.size.rows; block--)
    rows += feed.parts(block).count > 1 ? state.size.rows : feed.at(block).length;
  const { length } = entry.text;
  const text = sliceOf(entry, Math.max(0, length - MOST_CHARACTERS), length)
    .toWellFormed()
    .trim();
  return text ? { text, rows: state.anchors.chat ? Infinity : rows } : undefined;
}
