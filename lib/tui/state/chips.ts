// A large paste stands in the draft as a short label, which moves and is deleted as one character.
import { grouped } from '../../base/amounts.js';
import { sanitize } from '../../base/sanitize.js';
import { insert, type Draft } from './draft.js';
import { withComposer, type State } from './state.js';
import type { Composer, Pasted } from './widgets.js';

const CHIP = /\[Pasted #(\d+): [\d,]+ (?:lines|characters)\]/g;
const MOST_LINES = 10;
const MOST_CHARACTERS = 1500;
const SAME_PASTE_MS = 50;

type Pastes = Composer['pastes'];

export function expand(text: string, pastes: Pastes): string {
  return text.replace(CHIP, (label) => pastes[label] ?? label);
}

export function wholeDraft({ draft, composer }: State): string {
  return expand(draft.text, composer.pastes);
}

export function pastesIn(text: string, pastes: Pastes): Pastes {
  return Object.fromEntries(Object.entries(pastes).filter(([label]) => text.includes(label)));
}

export function chipsIn(text: string, pastes: Pastes): { from: number; to: number }[] {
  if (Object.keys(pastes).length === 0) return [];
  const found = [...text.matchAll(CHIP)].filter(([label]) => label in pastes);
  return found.map(({ 0: label, index }) => ({ from: index, to: index + label.length }));
}

/** Each part of a paste is read once, however many follow it. */
function extended({ text, breaks, lines }: Pasted, part: string): Pasted {
  const breaksIn = (within: string) => within.split('\n').length - 1;
  const words = part.trimEnd();
  const upToLastWord = breaks + breaksIn(words);
  return {
    text: text + part,
    breaks: upToLastWord + breaksIn(part.slice(words.length)),
    lines: words ? upToLastWord + 1 : lines,
  };
}

function labelFor({ text, lines }: Pasted, pastes: Pastes): string | undefined {
  if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return undefined;
  const number = 1 + Math.max(0, ...Object.keys(pastes).map((label) => Number(/\d+/.exec(label))));
  return `[Pasted #${number}: ${lines > 1 ? `${grouped(lines)} lines` : `${grouped(text.length)} characters`}]`;
}

export function paste(state: State, part: string, now: number): State {
  const { pasting } = state.composer;
  const earlier = pasting?.result === state.draft && now - pasting.at < SAME_PASTE_MS ? pasting : undefined;
  const onto = earlier?.onto ?? state.draft;
  const pasted = extended(earlier ?? { text: '', breaks: 0, lines: 1 }, sanitize(part));
  const pastes = Object.fromEntries(Object.entries(state.composer.pastes).filter(([key]) => key !== earlier?.label));
  const label = labelFor(pasted, pastes);
  if (label) pastes[label] = pasted.text;
  const result = insert(onto, label ?? pasted.text);
  return withComposer({ ...state, draft: result }, { pastes, pasting: { ...pasted, onto, result, at: now, label } });
}

/** Carries a move or a deletion that ended inside a chip on to its edge. */
export function keepChipsWhole(before: Draft, after: Draft, pastes: Pastes): Draft {
  const chips = chipsIn(before.text, pastes);
  const around = (at: number) => chips.find(({ from, to }) => from < at && at < to);
  const removed = before.text.length - after.text.length;
  if (removed <= 0) {
    const chip = removed === 0 && around(after.caret);
    return chip ? { ...before, caret: after.caret < before.caret ? chip.from : chip.to } : after;
  }
  const [start, end] = [after.caret, after.caret + removed];
  const [from, to] = [around(start)?.from ?? start, around(end)?.to ?? end];
  if (from === start && to === end) return after;
  const cut = after.cut === before.cut ? after.cut : before.text.slice(from, to);
  return { ...after, text: before.text.slice(0, from) + before.text.slice(to), caret: from, cut };
}
