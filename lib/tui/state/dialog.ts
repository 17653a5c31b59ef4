// Which prompt is on show, and when it may take the keyboard.
import type { Prompt, Question } from '../../protocol/shapes.js';
import { EMPTY_DRAFT } from './draft.js';
import type { Effect } from './events.js';
import { openPrompts, step, type State, type Step } from './state.js';
import type { Anchor, Choosing, Dialog } from './widgets.js';

/** How long typing must rest before a dialog takes focus by itself. */
const ARMING_MS = 400;
/** A letter that another follows this soon is typing. */
export const TYPING_GAP_MS = 250;

export const START: Anchor = { block: 0, row: 0 };

export const NOTHING_CHOSEN: Choosing = { ticked: [], typed: '' };

export function takesOwnWords({ choices, choices_only }: Question): boolean {
  return !choices_only || !choices?.length;
}

/** Any other secret, such as a skill's, is one that the turn can go without. */
export function asksForApiKey(prompt: Prompt): boolean {
  return prompt.kind === 'secret' && prompt.topic === 'api_key';
}

export function offersDemo(prompt: Prompt): boolean {
  return prompt.kind !== 'approval' && prompt.topic !== undefined;
}

export function withDialog(state: State, change: Partial<Dialog>): State {
  return state.dialog ? { ...state, dialog: { ...state.dialog, ...change } } : state;
}

/** Shows the oldest open prompt. One that is on show stays until it is settled, and the next starts afresh. */
export function showNextPrompt(state: State, now: number): State {
  const open = openPrompts(state);
  if (open.some(({ prompt_id }) => prompt_id === state.dialog?.prompt.prompt_id)) return state;
  const [prompt] = open;
  if (!prompt) return state.dialog ? { ...state, dialog: undefined } : state;
  // A secret that fell into the composer would be sent and stored, so its field waits only for a sentence under way.
  const isTyping = state.draft.text !== '' && state.typedAt !== undefined && now - state.typedAt < ARMING_MS;
  // A question about the model follows from an answer just given, so it is expected.
  const isExpected = prompt.kind === 'clarify' && prompt.topic === 'model';
  const focus = (prompt.kind === 'secret' || isExpected) && !isTyping && !state.readOnly ? 'dialog' : 'arming';
  const choosing = isExpected && !prompt.choices?.length ? { ticked: [], typed: '', field: EMPTY_DRAFT } : undefined;
  const unmoved = { hunk: 0, droppedHunks: new Set<number>(), scroll: START, stageScroll: START };
  return { ...state, dialog: { prompt, focus, choosing, secret: '', ...unmoved } };
}

/** Restarts both the arming delay and the request's time-out. */
export function touch(state: State, now: number): Step {
  const { dialog } = state;
  if (!dialog || dialog.touchedAt === now) return step(state);
  const effects: Effect[] =
    dialog.prompt.kind === 'approval' ? [{ type: 'touch', promptId: dialog.prompt.prompt_id }] : [];
  return step(withDialog(state, { touchedAt: now }), ...effects);
}

/** White space cannot be seen, so it must not keep the keyboard from a dialog. */
export function hasVisibleDraft({ draft }: State): boolean {
  return /\S/.test(draft.text);
}

export function heldUntil({ dialog }: State): number | undefined {
  return dialog?.held && dialog.held.at + TYPING_GAP_MS;
}

export function armsAt(state: State): number | undefined {
  const { dialog, readOnly } = state;
  if (readOnly || dialog?.focus !== 'arming' || dialog.touchedAt === undefined) return undefined;
  return dialog.prompt.kind !== 'secret' && hasVisibleDraft(state) ? undefined : dialog.touchedAt + ARMING_MS;
}

export function armIfDue(state: State, now: number): State {
  return now >= (armsAt(state) ?? Infinity) ? withDialog(state, { focus: 'dialog' }) : state;
}

export function switchFocus(state: State): State {
  if (state.readOnly || state.dialog?.touchedAt === undefined) return state;
  return withDialog(state, { focus: state.dialog.focus === 'dialog' ? 'composer' : 'dialog', confirming: undefined });
}

/** Any key but Enter takes back an answer that is not yet given. */
export function withdrawAnswer(state: State): State {
  return withDialog(state, { held: undefined, confirming: undefined });
}

export function withStage(state: State, stage: Dialog['stage']): State {
  return withDialog(withdrawAnswer(state), { stage, stageScroll: START });
}

export function withoutRule(state: State): State {
  return state.dialog?.stage?.kind === 'rule' ? withStage(state, undefined) : state;
}

/** A dialog that was out of sight must be painted, and arm, again. */
export function asUnseen(state: State): State {
  return withDialog(withdrawAnswer(withoutRule(state)), { focus: 'arming', touchedAt: undefined });
}

/** Closes the dialog at once, without waiting for the engine to settle its prompt. */
export function answer(state: State, effect: Extract<Effect, { type: `answer_${string}` }>): Step {
  const rest = effect.type === 'answer_approval' && effect.rest ? requestsAfter(state, effect.promptId) : [];
  return step({ ...state, answeredIds: [...state.answeredIds, effect.promptId, ...rest], hint: undefined }, effect);
}

/** Those of the later calls of the same reply. */
function requestsAfter({ prompts }: State, promptId: string): string[] {
  const requests = prompts.filter((prompt) => prompt.kind === 'approval');
  const { tool_id = '', reply_calls = [] } = requests.find(({ prompt_id }) => prompt_id === promptId) ?? {};
  const later = reply_calls.includes(tool_id) ? reply_calls.slice(reply_calls.indexOf(tool_id) + 1) : [];
  return requests.flatMap((request) => (later.includes(request.tool_id ?? '') ? request.prompt_id : []));
}

/** The user is in the middle of an answer, so even beside the list Enter, Esc and the arrows are the dialog's. */
export function isEngaged({ stage, search, held, confirming, choosing, secret }: Dialog): boolean {
  return Boolean(stage ?? search ?? held ?? confirming ?? choosing?.field ?? secret) || choosing?.cursor !== undefined;
}
