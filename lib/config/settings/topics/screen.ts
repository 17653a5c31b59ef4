import * as z from 'zod';
import { TEXT, SWITCH, type Setting } from '../kinds.js';

export const SCREEN_SETTINGS = {
  'display.mouse': {
    schema: z.union([z.boolean(), z.stringbool()]),
    expects: 'true or false',
    fallback: true,
    summary: 'Scroll with the wheel and copy by dragging; false leaves the mouse to the terminal.',
  },
  'display.show_reasoning': {
    schema: z.union([z.boolean(), z.stringbool()]),
    expects: 'true or false',
    fallback: true,
    summary: "Show the model's reasoning on the screen.",
  },
  'display.reasoning_full': {
    ...SWITCH,
    fallback: true,
    summary: 'Show all of each thought; false shows its first ten lines.',
  },
  keys: {
    // The screen checks it, since it has the table of keys.
    schema: z.unknown(),
    expects: 'a section for each context',
    fallback: undefined,
    summary: 'Keys of your own, as keys.CONTEXT.ACTION: a key, a list of keys, or [] for none.',
  },
  'display.skin': {
    ...TEXT,
    fallback: 'default',
    summary: 'The theme: default, dark, light or high-contrast. Any other name gives the default.',
  },
  'display.bell_on_prompt': {
    ...SWITCH,
    fallback: undefined,
    summary: 'Ring when a request waits: always, or never. Unset, only while the terminal is unfocused.',
  },
  'display.bell_on_complete': {
    ...SWITCH,
    fallback: undefined,
    summary: 'Ring when a turn ends: always, or never. Unset, only after a long turn while the terminal is unfocused.',
  },
  'display.busy_input_mode': {
    schema: z.enum(['queue', 'steer', 'interrupt']),
    expects: 'queue, steer or interrupt',
    fallback: 'queue' as const,
    summary: 'What a message typed during a turn does: queue, steer or interrupt.',
  },
  'display.tool_progress': {
    schema: z.preprocess(
      (value) => (typeof value === 'boolean' ? (value ? 'all' : 'off') : value),
      z.enum(['off', 'new', 'all', 'verbose']),
    ),
    expects: 'off, new, all or verbose',
    fallback: 'all' as const,
    summary: 'How much of the tool calls the chat pane shows: off, new, all or verbose.',
  },
  'display.runtime_footer.enabled': {
    ...SWITCH,
    fallback: false,
    summary: 'End each turn with the model, context used and folder.',
  },
  'voice.enabled': { ...SWITCH, fallback: false, summary: 'Let the dictation key record.' },
  'voice.record_command': { ...TEXT, fallback: undefined, summary: 'A shell command that records to $AUDIO_FILE.' },
  'voice.transcribe_command': {
    ...TEXT,
    fallback: undefined,
    summary: 'A shell command that prints the words in $AUDIO_FILE.',
  },
  'voice.speak_command': { ...TEXT, fallback: undefined, summary: 'A shell command that speaks its standard input.' },
} satisfies Record<string, Setting>;
