// What the user has chosen in this run goes before the settings.
import { findTheme, type ThemeName } from '../paint/palette.js';
import type { State } from './state.js';

/** config.yaml may be shared with Hermes, and name one of its skins. */
export function themeOf({ chosenTheme, settings }: State): ThemeName {
  return chosenTheme ?? findTheme(settings['display.skin']) ?? 'default';
}

export function isMouseOn({ usesMouse, settings }: State): boolean {
  return usesMouse ?? settings['display.mouse'] ?? true;
}

export function isThinkingFolded({ foldsThinking, session }: Pick<State, 'foldsThinking' | 'session'>): boolean {
  return foldsThinking ?? session?.info.show_reasoning === false;
}

export const COLUMNS_FOR_TOOL_LOG = { least: 72, unasked: 100, withChatAndDetail: 160 };

/** Whether it stands beside the chat while it does not have the keyboard. */
export function showsToolLog({ isToolLogHidden, size }: Pick<State, 'isToolLogHidden' | 'size'>): boolean {
  return !isToolLogHidden && size.columns >= COLUMNS_FOR_TOOL_LOG[isToolLogHidden === false ? 'least' : 'unasked'];
}
