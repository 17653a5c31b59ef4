import type { Args } from '../../protocol/commands.js';
import { head } from '../../base/clip.js';
import { codeBlocksOf } from '../markdown/document.js';
import { openOverlay } from '../state/overlay.js';
import { STILL_OPENING } from '../state/session.js';
import { step, type State, type Step } from '../state/state.js';
import type { TextEntry } from '../state/transcript.js';
import type { Option } from '../state/widgets.js';
import { pickerOf } from '../widgets/overlays/picker.js';

const PREVIEW_LENGTH = 200;
const NO_REPLY = 'There is no reply to copy yet.';

function repliesOf({ transcript }: State): TextEntry[] {
  return transcript.entries.filter((entry): entry is TextEntry => entry.role === 'assistant' && /\S/.test(entry.text));
}

function option(label: string, what: string, text: string, line: string): Option {
  const lines = text.split('\n').length;
  const note = lines === 1 ? '1 line' : `${lines} lines`;
  return { label, detail: head(text, PREVIEW_LENGTH), note, choice: { type: 'copy', what, text, line } };
}

function codeOptions(reply: TextEntry, command: string): Option[] {
  return codeBlocksOf(reply).map(({ language, text }, index) => {
    return option(
      `${index + 1} ${head(language, 20) || 'code'}`,
      `code block ${index + 1}`,
      text,
      `${command} code ${index + 1}`,
    );
  });
}

function copyWhole(state: State, reply: TextEntry): Step {
  return step(state, { type: 'copy', what: 'the reply', text: reply.text.trim() });
}

/** The latest reply at once, or a choice where it holds code. */
export function copyLatest(state: State): Step {
  const reply = repliesOf(state).at(-1);
  if (!reply) return step({ ...state, hint: NO_REPLY });
  const code = codeOptions(reply, '/copy');
  if (code.length === 0) return copyWhole(state, reply);
  return step(
    openOverlay(state, pickerOf('Copy', [option('Whole reply', 'the reply', reply.text.trim(), '/copy'), ...code])),
  );
}

/** A string says why the command is refused. */
export function copy(state: State, args: Args<'copy'>): Step | string {
  const { reply: number = -1, block } = args;
  if (!state.session && number > 0) return STILL_OPENING;
  const replies = repliesOf(state);
  if (replies.length === 0) return NO_REPLY;
  const reply = number === 0 ? undefined : replies.at(number > 0 ? number - 1 : number);
  if (!reply) return `There is no reply ${number}. Give 1 to ${replies.length}, or count back from -1.`;
  if (!args.code && !block) return copyWhole(state, reply);
  const code = codeOptions(reply, `/copy ${number}`);
  if (code.length === 0) return 'That reply has no code block.';
  if (!block && code.length > 1) return step(openOverlay(state, pickerOf('Copy a code block', code)));
  const choice = code[(block ?? 1) - 1]?.choice;
  return choice?.type === 'copy' ? step(state, choice) : `There is no code block ${block}. Give 1 to ${code.length}.`;
}
