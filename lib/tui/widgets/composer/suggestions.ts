// The list above the composer: commands, their arguments, files, or a search of the history.
import { fuzzyFilter } from '../../../base/fuzzy.js';
import { oneLine, sanitize } from '../../../base/sanitize.js';
import { focusOf, withComposer, type State } from '../../state/state.js';
import type { Catalog, Suggestion, Suggestions } from '../../state/widgets.js';
import { commandTable } from '../../state/command-table.js';

const MAX_ITEMS = 200;
const MAX_LABEL = 300;
const MENTION_SO_FAR = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"]*))$/;

type Target = Pick<Suggestions, 'kind' | 'from' | 'to' | 'query'>;

/** Spells out a command's name, if only one starts with what was typed. */
export function withFullName(line: string, catalog: Catalog | undefined): string {
  const { name, command } = commandTable.parseInvocation(line);
  if (command || !catalog || `/${name}` in catalog.canon) return line;
  const starting = Object.entries(catalog.canon).filter(([alias]) => alias.startsWith(`/${name}`));
  const [only, ...others] = new Set(starting.map(([, full]) => full));
  return only && others.length === 0 ? only + line.slice(name.length + 1) : line;
}

function targetAtCaret({ draft: { text, caret } }: State): Target | undefined {
  if (text.startsWith('!')) return undefined;
  const before = text.slice(Math.max(0, caret - MAX_LABEL), caret);
  const to = caret + (/^\S*/.exec(text.slice(caret, caret + MAX_LABEL))?.[0].length ?? 0);
  const mention = MENTION_SO_FAR.exec(before);
  if (mention) return { kind: 'file', from: caret - mention[0].length, to, query: mention[1] ?? mention[2] ?? '' };
  if (caret > MAX_LABEL) return undefined;
  if (/^\/[\w:-]*$/.test(before)) return { kind: 'command', from: 0, to, query: before.slice(1) };
  const query = /^\/[\w:-]+ (?:.* )?(\S*)$/.exec(before)?.[1];
  return query === undefined ? undefined : { kind: 'argument', from: caret - query.length, to, query };
}

function commandItems({ pairs, canon }: Catalog, query: string): Suggestion[] {
  const summaries = new Map(pairs);
  const names = query ? Object.keys(canon) : [...summaries.keys()];
  const matches = fuzzyFilter(query, names, (name) => name.slice(1)).map(({ item }) => item);
  const seen = new Set<string>();
  return matches.flatMap((name) => {
    const full = canon[name] ?? name;
    if (seen.has(full)) return [];
    seen.add(full);
    // An alias shows only where it is what the user is typing.
    const label = full.startsWith(`/${query}`) && name !== `/${query}` ? full : name;
    return [{ text: `${label} `, label, detail: summaries.get(full) }];
  });
}

/** The command that the draft starts with, by its own name. */
export function commandOf({ draft, composer: { catalog } }: State): string | undefined {
  const word = /^\/[\w:-]+(?= )/.exec(draft.text)?.[0];
  return word && catalog?.canon[withFullName(word.toLowerCase(), catalog)];
}

function argumentItems(state: State, { from, query }: Target): Suggestion[] {
  const { catalog } = state.composer;
  const { arg, command } = commandTable.parseInvocation(withFullName(state.draft.text.slice(0, from), catalog));
  const wantsFlag = query.startsWith('-');
  const offers = command ? commandTable.offersAfter(command, arg, wantsFlag) : [];
  // The catalog also has the first words of the commands that plugins add.
  const words = arg || wantsFlag ? offers.map(({ word }) => word) : (catalog?.sub[commandOf(state) ?? ''] ?? []);
  return fuzzyFilter(query, words, String).map(({ item }) => {
    return { text: `${item} `, label: item, detail: offers.find(({ word }) => word === item)?.summary };
  });
}

function itemsFor(state: State, target: Target): Suggestion[] {
  const { kind, query } = target;
  const { catalog, files, history } = state.composer;
  switch (kind) {
    case 'command':
      return catalog ? commandItems(catalog, query) : [];
    case 'argument':
      return argumentItems(state, target);
    case 'file': {
      // Until the engine answers, its last answer is narrowed.
      const paths = files?.paths ?? [];
      const fitting = files?.query === query ? paths : fuzzyFilter(query, paths, String).map(({ item }) => item);
      return fitting.map((path) => ({ text: /\s/.test(path) ? `@"${path}" ` : `@${path} `, label: path }));
    }
    case 'history': {
      const words = query.toLowerCase().split(/\s+/);
      const holdsAll = (entry: string) => words.every((word) => entry.includes(word));
      const found = history.filter((entry) => holdsAll(entry.toLowerCase())).reverse();
      return found.map((text) => ({ text, label: text.slice(0, MAX_LABEL) }));
    }
  }
}

/** Makes the list fit the draft. In a search of the history, the draft is what is looked for. */
export function suggest(state: State, isSearch = state.composer.list?.kind === 'history'): State {
  const { text } = state.draft;
  const search: Target = { kind: 'history', from: 0, to: text.length, query: text.slice(0, MAX_LABEL) };
  const target = isSearch ? search : targetAtCaret(state);
  if (!target) return closeList(state);
  const items = itemsFor(state, target)
    .slice(0, MAX_ITEMS)
    .map((item) => ({ ...item, label: oneLine(item.label) }));
  // A late answer from the engine must not move the user's choice.
  const old = state.composer.list;
  const chosen = old?.isChosen && old.query === target.query ? old.items[old.selected]?.text : undefined;
  const kept = items.findIndex((item) => item.text === chosen);
  return withComposer(state, { list: { ...target, items, selected: Math.max(0, kept), isChosen: kept >= 0 } });
}

export function closeList(state: State): State {
  return state.composer.list ? withComposer(state, { list: undefined }) : state;
}

/** The list, if it is in view. */
export function openList(state: State): Suggestions | undefined {
  const { list } = state.composer;
  if (focusOf(state) !== 'composer') return undefined;
  return list && (list.items.length > 0 || list.kind === 'history') ? list : undefined;
}

export function moveInList(state: State, list: Suggestions, by: number): State {
  const count = Math.max(1, list.items.length);
  return withComposer(state, { list: { ...list, selected: (list.selected + by + count) % count, isChosen: true } });
}

export function accept(state: State, { kind, items, selected, from, to }: Suggestions): State {
  const item = items[selected];
  if (!item) return closeList(state);
  const head = state.draft.text.slice(0, from) + sanitize(item.text);
  const draft = { ...state.draft, text: head + state.draft.text.slice(to).replace(/^ /, ''), caret: head.length };
  return kind === 'command' ? suggest({ ...state, draft }) : closeList({ ...state, draft });
}

/** Whether Enter takes the selected item, in place of sending the draft. */
export function enterAccepts({ draft, composer }: State, list: Suggestions): boolean {
  const label = list.items[list.selected]?.label ?? '';
  if (list.kind === 'history' || list.isChosen) return true;
  if (list.kind !== 'command') return list.kind === 'file' && label !== list.query;
  const typed = draft.text.toLowerCase();
  return label !== typed && label.startsWith(typed) && withFullName(typed, composer.catalog) === typed;
}
