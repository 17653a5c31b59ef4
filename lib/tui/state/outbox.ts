// Messages on their way to the engine.
import { isBusy, step, type State, type Step } from './state.js';
import { addNote } from './transcript.js';

export function send(state: State, text: string, display?: string, mentions: string[] = []): Step {
  const inputIds = { ...state.inputIds, count: state.inputIds.count + 1 };
  const inputId = `${inputIds.prefix}-${inputIds.count}`;
  const attached = {
    ...(state.attachments.length > 0 && { attachments: [...state.attachments] }),
    ...(display && { display }),
  };
  const outbox = [...state.outbox, { input_id: inputId, text, ...attached, acknowledged: false }];
  return step(
    { ...state, inputIds, outbox, attachments: [] },
    { type: 'submit', text, inputId, ...attached, ...(mentions.length > 0 && { mentions }) },
  );
}

/** Once its message has left the lists of those that wait, whichever way it went. */
export function showNoticeIfDue(state: State): State {
  const { notice, outbox, queued, transcript } = state;
  if (!notice || [...outbox, ...queued].some(({ input_id }) => input_id === notice.inputId)) return state;
  return { ...state, notice: undefined, transcript: addNote(transcript, 'info', notice.text) };
}

export function sendForCommand(state: State, made: { message: string; display: string; notice?: string }): Step {
  const sent = send(state, made.message, made.display);
  const inputId = sent.state.outbox.at(-1)?.input_id;
  if (!made.notice || !inputId) return sent;
  // Behind a turn the message may wait for long, and what the command did is news now.
  const told = isBusy(state)
    ? { transcript: addNote(state.transcript, 'info', made.notice) }
    : { notice: { inputId, text: made.notice } };
  return { ...sent, state: { ...sent.state, ...told } };
}

/** `finished` means that an earlier engine dealt with the message, so no event about it will come. */
export function acknowledge(state: State, inputId: string, finished: boolean): State {
  const outbox = state.outbox.flatMap((message) => {
    if (message.input_id !== inputId) return [message];
    return finished ? [] : [{ ...message, acknowledged: true }];
  });
  return { ...state, outbox };
}
