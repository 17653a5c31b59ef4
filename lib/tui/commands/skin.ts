import { findTheme, PALETTES, THEME_NAMES, type ThemeName } from '../paint/palette.js';
import { openOverlay } from '../state/overlay.js';
import { pickerOf, type Option } from '../widgets/overlays/picker.js';
import { step, type State, type Step } from '../state/state.js';

/** config.yaml may be shared with Hermes, and name one of its skins. */
export function themeOf({ chosenTheme, settings }: State): ThemeName {
  return chosenTheme ?? findTheme(settings['display.skin']) ?? 'default';
}

export function skin(state: State, arg: string): Step | string {
  if (!arg) {
    const options = THEME_NAMES.map((name): Option => ({
      label: name,
      detail: PALETTES[name].summary,
      current: name === themeOf(state),
      choice: { type: 'run', line: `/skin ${name}` },
    }));
    return step(openOverlay(state, pickerOf('Theme', options)));
  }
  const name = findTheme(arg);
  if (!name) return `There is no such theme. Choose from ${THEME_NAMES.join(', ')}.`;
  return step({ ...state, chosenTheme: name, hint: `Theme: ${name}` }, { type: 'save_theme', name });
}

export function redraw(state: State, arg: string): Step | string {
  return arg ? '/redraw takes no arguments.' : step(state, { type: 'repaint' });
}
