// What Enter makes of the draft: a message, a shell command or a slash command.
import { looksLikeCommand } from '../../protocol/conventions.js';
import { mentionsIn } from '../../protocol/mentions.js';
import { expand } from '../state/chips.js';
import { withDialog } from '../state/dialog.js';
import { EMPTY_DRAFT, insert, shellCommandOf } from '../state/draft.js';
import { sendMode } from '../state/mode.js';
import { send } from '../state/outbox.js';
import { step, type State, type Step } from '../state/state.js';
import { commandTable } from '../state/command-table.js';
import { afterSending } from '../widgets/composer/history.js';
import { withFullName } from '../widgets/composer/suggestions.js';
import { CLIENT_COMMANDS, refuseCommand } from './client-commands.js';

/** A mode that was just chosen goes first, so that it holds for what is submitted. */
export function submitDraft(state: State): Step {
  if (state.draft.text.trim() === '') return step(state);
  const moded = sendMode(state);
  const submitted = dispatchDraft(moded.state);
  return step(submitted.state, ...moded.effects, ...submitted.effects);
}

/** As if it had been typed, but the draft stays. */
export function submitLine(state: State, line: string): Step {
  const ran = submitDraft({ ...state, draft: insert(EMPTY_DRAFT, line) });
  return { ...ran, state: { ...ran.state, draft: state.draft } };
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
  const { command, name, arg } = commandTable.parseInvocation(line);
  const meaning = command && commandTable.meaningOf(command, arg);
  // A program gets a report for it, and the screen has more to show.
  const opensList = name === 'agents' && !arg;
  if (!command || !meaning || (meaning.verdict !== 'refused' && !opensList))
    return step(state, { type: 'run_command', line });
  const run = CLIENT_COMMANDS[command.name as keyof typeof CLIENT_COMMANDS];
  const ran = meaning.mistake ?? run(state, meaning.args as never, { line, arg });
  if (typeof ran === 'string') return step(refuseCommand(state, line, ran));
  return step(ran.state, { type: 'observe', name, arg }, ...ran.effects);
}
