// The one table of settings, a file for each topic. Validation, defaults and the man page derive from it.
import type * as z from 'zod';
import { APPROVAL_SETTINGS } from './settings/topics/approvals.js';
import { BACKGROUND_SETTINGS } from './settings/topics/background.js';
import { CONTAINER_SETTINGS } from './settings/topics/containers.js';
import { CONTEXT_SETTINGS } from './settings/topics/context.js';
import { GUARDRAIL_SETTINGS } from './settings/topics/guardrails.js';
import { MODEL_SETTINGS } from './settings/topics/models.js';
import { SCREEN_SETTINGS } from './settings/topics/screen.js';
import { TOOL_SETTINGS } from './settings/topics/tools.js';

export type { Setting } from './settings/kinds.js';

/** By their headings in the man page. */
export const SETTING_TOPICS = {
  'Models and spending': MODEL_SETTINGS,
  'Approvals and checkpoints': APPROVAL_SETTINGS,
  'Context, memory and skills': CONTEXT_SETTINGS,
  'Tools, servers, hooks and plugins': TOOL_SETTINGS,
  'Containers, with terminal.backend: docker': CONTAINER_SETTINGS,
  'Calls that go round in circles': GUARDRAIL_SETTINGS,
  'The screen': SCREEN_SETTINGS,
  'Background work': BACKGROUND_SETTINGS,
};

export const SETTINGS = {
  ...MODEL_SETTINGS,
  ...APPROVAL_SETTINGS,
  ...CONTEXT_SETTINGS,
  ...TOOL_SETTINGS,
  ...CONTAINER_SETTINGS,
  ...GUARDRAIL_SETTINGS,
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
