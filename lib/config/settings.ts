// The one table of settings, a file for each topic. Validation, defaults and the man page derive from it.
import type * as z from 'zod';
import { APPROVAL_SETTINGS } from './settings/approvals.js';
import { BACKGROUND_SETTINGS } from './settings/background.js';
import { CONTEXT_SETTINGS } from './settings/context.js';
import { MODEL_SETTINGS } from './settings/models.js';
import { SCREEN_SETTINGS } from './settings/screen.js';
import { TOOL_SETTINGS } from './settings/tools.js';

export type { Setting } from './settings/kinds.js';

export const SETTINGS = {
  ...MODEL_SETTINGS,
  ...APPROVAL_SETTINGS,
  ...CONTEXT_SETTINGS,
  ...TOOL_SETTINGS,
  ...SCREEN_SETTINGS,
  ...BACKGROUND_SETTINGS,
};

export type SettingKey = keyof typeof SETTINGS;

export type Settings = {
  readonly [Key in SettingKey]:
    z.output<(typeof SETTINGS)[Key]['schema']> | Extract<(typeof SETTINGS)[Key]['fallback'], undefined>;
};

export const DEFAULT_SETTINGS = Object.fromEntries(
  Object.entries(SETTINGS).map(([key, { fallback }]) => [key, fallback]),
) as unknown as Settings;
