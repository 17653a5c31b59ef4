import { fuzzyMatch } from '../../../base/fuzzy.js';
import { oneLine } from '../../../base/sanitize.js';
import { EMPTY_DRAFT } from '../../state/draft.js';
import type { Option, Picker } from '../../state/widgets.js';

export interface Match {
  option: Option;
  /** In the label. */
  positions: readonly number[];
}

function cleaned(options: readonly Option[]): Option[] {
  return options.map((option) => ({ ...option, label: oneLine(option.label), detail: oneLine(option.detail) }));
}

export function pickerOf(title: string, options: readonly Option[]): Picker {
  const selected = options.findIndex(({ current }) => current);
  return {
    kind: 'picker',
    title: oneLine(title),
    options: cleaned(options),
    query: EMPTY_DRAFT,
    selected: Math.max(0, selected),
  };
}

function search(options: readonly Option[], query: string): Match[] {
  if (!query) return options.map((option) => ({ option, positions: [] }));
  const words = query.toLowerCase().split(/\s+/);
  const found = options.flatMap((option) => {
    const match = fuzzyMatch(query, option.label);
    // Scattered letters would match almost any sentence, so only whole pieces count in the detail.
    const text = `${option.label} ${option.detail} ${option.session?.id ?? ''}`.toLowerCase();
    const plainly = words.every((word) => text.includes(word)) ? 0 : -Infinity;
    const score = Math.max(match?.score ?? -Infinity, plainly);
    if (score > -Infinity) return [{ option, positions: match?.positions ?? [], score }];
    const { said } = option;
    // After all that match by name, so that a late answer moves nothing.
    return said?.query === query
      ? [{ option: { ...option, detail: oneLine(said.excerpt) }, positions: [], score: -1e9 }]
      : [];
  });
  return found.sort((one, other) => other.score - one.score);
}

const lastSearch = new WeakMap<object, { query: string; matches: Match[] }>();

export function matchesOf({ options, query: { text } }: Picker): Match[] {
  const query = text.trim();
  let known = lastSearch.get(options);
  if (known?.query !== query) lastSearch.set(options, (known = { query, matches: search(options, query) }));
  return known.matches;
}

export function selectedOption(picker: Picker): Option | undefined {
  return matchesOf(picker)[picker.selected]?.option;
}

/** The selection stays on its option, so that a late answer cannot change what Enter takes. */
export function withOptions(picker: Picker, options: readonly Option[]): Picker {
  const keyOf = (option?: Option) => option?.session?.id ?? option?.label;
  const wanted = keyOf(selectedOption(picker));
  const next = { ...picker, options: cleaned(options) };
  const matches = matchesOf(next);
  const same = matches.findIndex(({ option }) => keyOf(option) === wanted);
  return { ...next, selected: same === -1 ? Math.max(0, Math.min(picker.selected, matches.length - 1)) : same };
}
