// Plain mode keeps the screen's state and reducer, and has its own keys. Typing never answers a request: an answer is a
// whole line, typed rather than pasted, and begun after the request was printed and the keyboard had rested.
import { oneLine, sanitize } from '../../base/sanitize.js';
import type { Prompt } from '../../protocol/shapes.js';
import { agents } from '../agents/index.js';
import { submitDraft } from '../commands/submit.js';
import { isInput, nameOf, type Input, type Keystroke } from '../input/decoder.js';
import { actionFor, keyFor } from '../input/keymap.js';
import { previousBoundary } from '../paint/graphemes.js';
import { itemsOf } from '../paint/list.js';
import { reduce } from '../reduce.js';
import { answer, asksForApiKey, offersDemo } from '../state/dialog.js';
import { EMPTY_DRAFT } from '../state/draft.js';
import type { Effect, ScreenEvent } from '../state/events.js';
import { focusOf, step, withAgents, type Clock, type State, type Step } from '../state/state.js';
import type { Overlay } from '../state/widgets.js';
import { commandTable } from '../state/command-table.js';
import { readAnswer, takesText, type FollowUp } from './answers.js';
import { howToAnswer } from './request-text.js';

const REST_MS = 400;
const SHARED_ACTIONS: readonly unknown[] = [
  'interrupt',
  'cancel',
  'quit',
  'suspend',
  'step-in',
  'next-mode',
  'list-sessions',
];
const keysHelp = () =>
  [
    `${keyFor('submit')} sends. ${keyFor('newline')} starts a new line.`,
    `${keyFor('delete-left')}, ${keyFor('cut-word-left')} and ${keyFor('cut-line-start')} erase.`,
    `${keyFor('interrupt')} or ${keyFor('cancel')} stops the turn. ${keyFor('step-in')} types into a running command.`,
    `${keyFor('quit')} quits.`,
  ].join(' ');

export interface Plain {
  state: State;
  /** The request that was printed. */
  asked?: { id: string; at: number; followUp?: FollowUp; secret: string };
  /** The request that the line under way may answer. */
  lineIsFor?: string;
  keyAt: number;
}

export interface PlainStep {
  plain: Plain;
  effects: readonly Effect[];
  /** Lines to print. */
  say: readonly string[];
  /** The line that Enter ended. */
  entered?: string;
}

/** Undefined while it is loading. */
function overlayLines(state: State, overlay: Overlay): string[] | undefined {
  if (overlay.kind === 'agents') return agents?.listInWords(state);
  if (overlay.kind === 'review') return agents?.reviewInWords(state);
  if (overlay.kind === 'pager') return itemsOf(overlay.lines).map(({ text }) => text);
  if (overlay.kind !== 'picker') return ['That needs the full screen.'];
  if (overlay.isLoading) return undefined;
  const options = overlay.options.flatMap(({ label, detail, note, current, choice }) => {
    if (choice.type === 'action') return [];
    const command = (choice.type === 'insert' ? choice.text : choice.line).trim();
    const about = [command.endsWith(label) ? '' : label, detail, note, current && 'current'].filter(Boolean);
    return `  ${command}: ${about.join(', ')}`;
  });
  return [`${overlay.title}:`, ...options];
}

/** What the screen would lay over the chat, or show as a hint, becomes lines. */
function after(plain: Plain, { state, effects }: Step, ...say: string[]): PlainStep {
  const { overlay, hint, dialog } = state;
  const shown = overlay ? overlayLines(state, overlay) : [];
  const { notice } = state.agents;
  const isOpen = plain.asked?.id === dialog?.prompt.prompt_id;
  const lines = [...say, ...(shown ?? []), ...(notice ? [notice.text] : []), ...(hint ? [hint] : [])];
  const asked = isOpen ? plain.asked : undefined;
  return {
    plain: {
      ...plain,
      asked,
      state: { ...withAgents(state, { notice: undefined }), hint: undefined, overlay: shown ? undefined : overlay },
    },
    effects,
    say: lines.map(sanitize),
  };
}

function withLine(state: State, text: string): State {
  return { ...state, draft: { ...EMPTY_DRAFT, cut: state.draft.cut, text, caret: text.length } };
}

/** Undefined for a key that edits nothing. */
function edited(text: string, stroke: Keystroke): string | undefined {
  if (stroke.type !== 'key') return text + sanitize(stroke.text);
  const action = actionFor('composer', stroke.name);
  if (action === 'newline') return `${text}\n`;
  if (action === 'delete-left') return text.slice(0, previousBoundary(text, text.length));
  if (action === 'cut-word-left') return text.slice(0, text.trimEnd().search(/(?<!\S)\S*$/));
  return action === 'cut-line-start' ? '' : undefined;
}

function onEnter(plain: Plain): PlainStep {
  const { state, asked, lineIsFor } = plain;
  const prompt = state.dialog?.prompt;
  const line = state.draft.text.trim();
  const emptied = withLine(state, '');
  if (!line) return after(plain, step(emptied), ...(prompt && asked ? [howToAnswer(prompt)] : []));
  const reading = prompt && readAnswer(prompt, line, asked?.followUp);
  if (reading && asked && lineIsFor === asked.id) {
    const next = { ...plain, asked: { ...asked, followUp: reading.followUp } };
    return after(next, reading.answer ? answer(emptied, reading.answer) : step(emptied), ...(reading.say ?? []));
  }
  if (reading)
    return after(plain, step(emptied), 'That was pasted or came too early, so it answered nothing. Type it again.');
  const sent = submitDraft(state);
  const back = { ...plain, asked: asked && { ...asked, followUp: undefined } };
  const reminder = prompt && asked ? [`The request still waits. ${howToAnswer(prompt)}`] : [];
  // A refused command would come back as the start of the next line.
  return after(back, { ...sent, state: withLine(sent.state, '') }, ...reminder);
}

function onSecretKey(plain: Plain, prompt: Prompt, asked: NonNullable<Plain['asked']>, stroke: Keystroke): PlainStep {
  const secret = oneLine(asked.secret);
  const mayBeEmpty = !asksForApiKey(prompt) && plain.state.draft.text === '';
  if (actionFor('secret', nameOf(stroke)) === 'save' && (secret || mayBeEmpty)) {
    return after(
      plain,
      answer(plain.state, { type: 'answer_question', promptId: asked.id, answer: secret }),
      secret ? 'Received.' : 'Left empty.',
    );
  }
  return after(
    { ...plain, asked: { ...asked, secret: edited(asked.secret, stroke) ?? asked.secret } },
    step(plain.state),
  );
}

function onKeystroke(before: Plain, stroke: Keystroke, clock: Clock): PlainStep {
  const { state, asked, keyAt } = before;
  const plain = { ...before, keyAt: clock.now };
  const name = nameOf(stroke);
  const action = actionFor('anywhere', name);
  const prompt = state.dialog?.prompt;
  const { text } = state.draft;

  if (!state.steppedIn && prompt && asked?.followUp && action === 'interrupt') {
    return after(
      { ...plain, asked: { ...asked, followUp: undefined } },
      step(withLine(state, '')),
      howToAnswer(prompt),
    );
  }
  const isDemoKey = prompt && offersDemo(prompt) && actionFor('secret', name) === 'demo';
  if (state.steppedIn || isDemoKey || SHARED_ACTIONS.includes(action)) {
    const bare = { ...state, overlay: undefined };
    return after(plain, reduce(bare, { type: 'keystroke', widget: focusOf(bare), stroke }, clock));
  }
  // A secret that fell into the line would be echoed and sent, so only a sentence under way keeps the keys from it.
  const isMidSentence = text !== '' && stroke.type !== 'paste' && clock.now - keyAt < REST_MS;
  if (prompt?.kind === 'secret' && asked && (asked.secret || !isMidSentence))
    return onSecretKey(plain, prompt, asked, stroke);
  if (actionFor('composer', name) === 'submit') return { ...onEnter(plain), entered: text };

  if (actionFor('composer', name) === 'yank')
    return onKeystroke(before, { type: 'paste', text: state.draft.cut }, clock);

  const line = edited(text, stroke);
  if (line === undefined) return after(plain, step(state));
  const isField = takesText(asked?.followUp);
  const hasRested = asked && clock.now - Math.max(asked.at, keyAt) >= REST_MS;
  const begun = text === '' ? (hasRested || isField ? asked?.id : undefined) : plain.lineIsFor;
  // Erasing a line in order to answer is no typing.
  const next = { ...plain, lineIsFor: stroke.type === 'paste' && !isField ? undefined : begun };
  return after(line === '' ? { ...next, keyAt } : next, step(withLine(state, line)));
}

export function reducePlain(plain: Plain, event: ScreenEvent | Input, clock: Clock): PlainStep {
  const { state, asked } = plain;
  if (event.type === 'mouse') return after(plain, step(state));
  if (isInput(event)) {
    const next = onKeystroke(plain, event, clock);
    const touches = asked && state.dialog?.prompt.kind === 'approval';
    // The reducer moves on to the next request.
    const settled = after(next.plain, reduce(next.plain.state, { type: 'tick' }, clock));
    const effects = [
      ...(touches ? [{ type: 'touch', promptId: asked.id } as const] : []),
      ...next.effects,
      ...settled.effects,
    ];
    return { ...next, plain: settled.plain, effects };
  }
  if (event.type === 'command_output') {
    const { command, arg } = commandTable.parseInvocation(event.line);
    return after(plain, step(state), event.output.trimEnd(), ...(command?.name === 'help' && !arg ? [keysHelp()] : []));
  }
  const next = reduce(state, event, clock);
  const isRefusal =
    event.type === 'command_refused' || event.type === 'shell_refused' || event.type === 'attachment_refused';
  return after(plain, isRefusal ? { ...next, state: { ...next.state, draft: state.draft } } : next);
}
