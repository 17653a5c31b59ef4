import type { Result } from '../../../protocol/methods.js';
import { keyFor, KEYS } from '../../input/keymap.js';
import { openOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Option, Picker } from '../../state/widgets.js';
import { commandTable } from '../../state/command-table.js';
import { pickerOf, withOptions } from './picker.js';

/** These mean something only as keys. */
const NOT_OFFERED = ['palette', 'cancel', 'quit', 'switch-focus', 'chat-up', 'chat-down', 'tools-up', 'tools-down'];

function commandOption(name: string, detail: string, note?: string): Option {
  return { label: name, detail, note, choice: { type: 'insert', text: `${name} ` } };
}

function ownOptions(): Option[] {
  const commands = commandTable.COMMANDS.map(({ name, summary, aliases }) => {
    return commandOption(`/${name}`, summary + (aliases.length > 0 ? ` (/${aliases.join(', /')})` : ''));
  });
  const actions = KEYS.flatMap(({ context, action, description }): Option[] => {
    if (context !== 'anywhere' || NOT_OFFERED.includes(action)) return [];
    return [
      {
        label: action.replaceAll('-', ' '),
        detail: description,
        note: keyFor(action),
        choice: { type: 'action', action },
      },
    ];
  });
  return [...commands, ...actions];
}

/** It works at once. Skills and other added commands join when the engine has listed them. */
export function openPalette(state: State): Step {
  const picker: Picker = { ...pickerOf('Commands and actions', ownOptions()), source: 'palette' };
  return step(openOverlay(state, picker), { type: 'look_up', lookup: { what: 'catalog' } });
}

export function withCatalog(picker: Picker, { pairs, skills }: Result<'commands.catalog'>): Picker {
  const known = new Set(picker.options.map(({ label }) => label));
  const skillNames = new Set(skills.map(([name]) => name));
  const added = pairs
    .filter(([name]) => !known.has(name))
    .map(([name, summary]) => commandOption(name, summary, skillNames.has(name) ? 'skill' : undefined));
  return withOptions(picker, [...picker.options, ...added]);
}
