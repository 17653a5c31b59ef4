import { looksLikeCommand, parseInvocation, type CommandName } from '../../protocol/commands.js';
import type { LocalCommand } from '../effects/local-work.js';
import { attachImage } from './attachments.js';
import { expand } from '../state/chips.js';
import { openEditor } from '../widgets/composer/events.js';
import { withText } from '../state/composer.js';
import { copy } from './copy.js';
import { withDialog } from '../state/dialog.js';
import { prepend, shellCommandOf } from '../state/draft.js';
import { history, palette, resume, sessions } from './finding-commands.js';
import { afterSending } from '../widgets/composer/history.js';
import { sendMode } from '../state/mode.js';
import { scrollTo } from '../state/scrolling.js';
import { redraw, skin } from './skin.js';
import { isBusy, step, type State, type Step } from '../state/state.js';
import { mentionsIn, withFullName } from '../widgets/composer/suggestions.js';
import { addNote } from '../state/transcript.js';

// Hermes asks before a new session unless given one of these. Nothing is lost here, so nothing is asked.
const SKIP_CONFIRMATION = /^(?:(?:now|--yes|-y)(?:\s+|$))+|(?:\s+(?:--yes|-y))+$/g;

function refusable(run: (state: State, arg: string, line: string) => Step | string) {
  return (state: State, arg: string, line: string): Step => {
    const result = run(state, arg, line);
    return typeof result === 'string' ? step(refuseCommand(state, line, result)) : result;
  };
}

function whenIdle(name: LocalCommand) {
  return refusable((state, arg, line) =>
    state.running
      ? `/${name} cannot run during a turn; wait for it to end, or stop it.`
      : step(state, { type: 'run_local', line, name, arg }),
  );
}

const CLIENT_COMMANDS: Record<CommandName<'client'>, (state: State, arg: string, line: string) => Step> = {
  new: (state, arg, line) => {
    return step(state, { type: 'new_session', line, title: arg.replace(SKIP_CONFIRMATION, '') || undefined });
  },
  detach: (state, _, line) => step(state, { type: 'detach', line }),
  image: attachImage,
  redraw: refusable(redraw),
  skin: refusable(skin),
  prompt: (state, arg) => openEditor({ ...state, draft: withText(state.draft, arg) }, true),
  export: whenIdle('export'),
  import: whenIdle('import'),
  snapshot: whenIdle('snapshot'),
  worktree: (state, arg, line) => step(state, { type: 'worktree', line, arg }),
  save: (state, arg, line) => step(state, { type: 'save', line, arg }),
  copy: refusable(copy),
  history: refusable(history),
  palette: refusable(palette),
  resume: refusable(resume),
  sessions: refusable(sessions),
  stop: (state, arg, line) => {
    return arg ? step(refuseCommand(state, line, '/stop takes no arguments.')) : step(state, { type: 'stop', line });
  },
  quit: (state, arg, line) => {
    return arg ? step(refuseCommand(state, line, '/quit takes no arguments.')) : step(state, { type: 'quit' });
  },
};

/** A mode that was just chosen goes first, so that it holds for what is submitted. */
export function submitDraft(state: State): Step {
  if (state.draft.text.trim() === '') return step(state);
  const moded = sendMode(state);
  const submitted = dispatchDraft(moded.state);
  return step(submitted.state, ...moded.effects, ...submitted.effects);
}

function dispatchDraft(state: State): Step {
  // What the user sees decides what the draft is, never the text behind a chip.
  const { text: shown } = state.draft;
  const isCommand = looksLikeCommand(shown);
  const text = expand(isCommand ? withFullName(shown, state.composer.catalog) : shown, state.composer.pastes);
  const shellCommand = shown.startsWith('!') ? shellCommandOf({ ...state.draft, text }) : undefined;
  if (shellCommand === '') return step({ ...state, hint: 'Type a command after the !' });
  const rearmed = state.dialog?.focus === 'composer' ? withDialog(state, { focus: 'arming' }) : state;
  const emptied = {
    ...afterSending(rearmed, text),
    draft: { ...state.draft, text: '', caret: 0 },
    typedAt: undefined,
    anchors: {},
  };
  if (shellCommand) return step(emptied, { type: 'run_shell', line: text, command: shellCommand });
  if (!isCommand) return send(emptied, text, undefined, mentionsIn(shown));
  return runLine(emptied, text);
}

export function runLine(state: State, line: string): Step {
  const { command, name, arg } = parseInvocation(line);
  if (command?.name === 'voice' && command.verdict(arg) === 'refused') {
    return step(state, { type: 'observe', name, arg }, { type: 'run_local', line, name: 'voice', arg });
  }
  if (command?.runsIn !== 'client') return step(state, { type: 'run_command', line });
  const ran = CLIENT_COMMANDS[command.name](state, arg, line);
  // A command that was refused is back in the draft.
  return ran.state.draft.text.startsWith(line) ? ran : step(ran.state, { type: 'observe', name, arg }, ...ran.effects);
}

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

export function showCommandOutput(state: State, line: string, output: string, format?: 'diff'): State {
  const transcript = addNote(addNote(state.transcript, 'user', line), format ?? 'output', output);
  // A long report is read from its start.
  return scrollTo({ ...state, transcript }, 'chat', state.transcript.entries.length);
}

export function refuseCommand(state: State, line: string, message: string): State {
  return { ...state, draft: prepend(state.draft, [line]), transcript: addNote(state.transcript, 'error', message) };
}
