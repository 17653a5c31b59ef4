import { COUNT, SIZE, TEXT, SWITCH, SHARE, PERSONALITIES, type Setting } from '../kinds.js';
import { NAMES, PATHS } from '../list-kinds.js';

export const CONTEXT_SETTINGS = {
  'agent.system_prompt': {
    ...TEXT,
    fallback: undefined,
    summary: 'Your own instructions, added to the system prompt.',
  },
  'display.personality': { ...TEXT, fallback: undefined, summary: 'The personality in use, as /personality sets it.' },
  'agent.personalities': { ...PERSONALITIES, fallback: undefined, summary: 'Personalities of your own, by name.' },
  personalities: { ...PERSONALITIES, fallback: undefined, summary: 'The same; agent.personalities wins a clash.' },
  context_file_max_chars: {
    ...SIZE,
    fallback: undefined,
    summary: 'Characters kept of a context file; by default 20000 to 500000, by the window.',
  },
  'compression.enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'Summarise the older conversation when the window fills.',
  },
  'compression.threshold': {
    ...SHARE,
    fallback: 0.5,
    summary: 'The share of the window at which it does; at least 0.75 for a window under 512000 tokens.',
  },
  'compression.threshold_tokens': {
    ...SIZE,
    fallback: undefined,
    summary: 'Tokens at which it does, if that is sooner.',
  },
  'compression.target_ratio': {
    ...SHARE,
    fallback: 0.2,
    summary: 'The share of the threshold that recent messages, kept word for word, may take.',
  },
  'compression.protect_last_n': {
    ...COUNT,
    fallback: 20,
    summary: 'Recent messages kept word for word, as far as they fit.',
  },
  'skills.external_dirs': { ...PATHS, fallback: [], summary: 'More folders of skills, such as ~/.agents/skills.' },
  'skills.create_dir': {
    ...TEXT,
    fallback: undefined,
    summary: 'Where the agent saves new skills, in place of skills/.',
  },
  'skills.disabled': { ...NAMES, fallback: [], summary: 'Skills that are never loaded.' },
  'skills.platform_disabled.cli': { ...NAMES, fallback: [], summary: 'More skills that are never loaded.' },
  'skills.auto_load': { ...NAMES, fallback: [], summary: 'Skills and bundles that every session starts with.' },
  'skills.write_approval': { ...SWITCH, fallback: false, summary: 'Stage changes to skills, for /skills to approve.' },
  'skills.template_vars': { ...SWITCH, fallback: true, summary: "Fill in placeholders, such as a skill's folder." },
  'memory.memory_enabled': { ...SWITCH, fallback: true, summary: "Keep the model's own notes, in MEMORY.md." },
  'memory.user_profile_enabled': { ...SWITCH, fallback: true, summary: 'Keep notes about you, in USER.md.' },
  'memory.memory_char_limit': { ...SIZE, fallback: 2200, summary: 'Characters that the model may keep in MEMORY.md.' },
  'memory.user_char_limit': { ...SIZE, fallback: 1375, summary: 'Characters that the model may keep in USER.md.' },
  'memory.write_approval': {
    ...SWITCH,
    fallback: false,
    summary: 'Stage changes to the memory, for /memory to approve.',
  },
} satisfies Record<string, Setting>;
