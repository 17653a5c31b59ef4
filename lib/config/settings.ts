// The one table of settings. Validation, defaults and the man page derive from it.
import * as z from 'zod';
import { REASONING_LEVELS, SERVICE_TIERS } from '../protocol/tuning.js';
import * as models from './model-settings.js';
import { HookSettings } from './hook-settings.js';

// A number may arrive as text, quoted or through a ${VARIABLE}.
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), schema);

// Timers overflow past 24 days.
const SECONDS = { schema: numeric(z.number().positive().max(2_000_000)), expects: 'seconds, from above 0 to 2000000' };
const COUNT = { schema: numeric(z.number().int().nonnegative()), expects: 'a whole number, 0 or more' };
const SIZE = { schema: numeric(z.number().int().positive()), expects: 'a whole number above 0' };
const TEXT = { schema: z.string(), expects: 'text' };
// One name may stand alone. Text with a comma or a bracket is a list gone wrong, and must not pass for one name.
const NAMES = {
  schema: z.preprocess(
    (value) => (typeof value === 'string' && !/[,[]/.test(value) ? [value] : value),
    z.array(z.string()),
  ),
  expects: 'a list of names',
};
const RULES = {
  schema: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string())),
  expects: 'a list of rules, each in quotes if it has a colon or starts with *',
};
const ADDRESS = { schema: z.url({ protocol: /^https?$/ }), expects: 'an http or https address' };
const CAP = {
  schema: z.preprocess(
    (value) => (/^(0|-1|none|unlimited|inf|infinity)$/i.test(String(value)) ? 0 : value),
    numeric(z.number().int().nonnegative()),
  ),
  expects: 'a whole number, or "unlimited"',
};
const SWITCH = {
  schema: z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.stringbool()]),
  expects: 'true or false',
};
const SHARE = { schema: numeric(z.number().positive().max(1)), expects: 'a number above 0, up to 1' };
const PART = z.string().nullish();
const PERSONALITIES = {
  schema: z.record(
    z.string(),
    z.union([z.string(), z.object({ system_prompt: PART, description: PART, tone: PART, style: PART })]).nullable(),
  ),
  expects: 'names, each with text or with system_prompt, description, tone and style',
};
const DOLLARS = numeric(z.number().nonnegative());
const PRICE = z.object({
  input: DOLLARS,
  output: DOLLARS,
  cache_read: DOLLARS.optional(),
  cache_write: DOLLARS.optional(),
});

/** Hermes writes an empty name for the machine's own. */
function isTimeZone(name: string): boolean {
  try {
    return name === '' || Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

export interface Setting<Value = unknown, Fallback = unknown> {
  schema: z.ZodType<Value>;
  /** Completes "must be …". */
  expects: string;
  fallback: Fallback;
  summary: string;
  /** Other keys that Hermes reads for the same value, in order. */
  aliases?: string[];
}

export const SETTINGS = {
  'model.default': {
    ...TEXT,
    fallback: undefined,
    summary: 'The model; else the provider\'s own, else claude-sonnet-5-6. A plain "model: NAME" works too.',
    aliases: ['model.model', 'model.name', 'model'],
  },
  'model.provider': {
    ...TEXT,
    fallback: 'auto',
    summary: 'Who serves the model: a well-known provider, one from providers, custom, or auto.',
    aliases: ['provider'],
  },
  'model.base_url': {
    ...ADDRESS,
    fallback: undefined,
    summary: "That provider's endpoint, in place of its usual one.",
    aliases: ['model.api_base', 'base_url'],
  },
  'model.api_key': { ...TEXT, fallback: undefined, summary: "That provider's key, in place of its usual variable." },
  'model.key_env': { ...TEXT, fallback: undefined, summary: "The variable that holds that provider's key." },
  'model.api_mode': {
    ...TEXT,
    fallback: undefined,
    summary: "That provider's API: chat_completions or anthropic_messages.",
  },
  'model.default_headers': {
    schema: models.HeaderMap,
    expects: 'a section of "name: value" lines',
    fallback: {},
    summary: 'Headers for that provider.',
  },
  'model.context_length': {
    ...SIZE,
    fallback: undefined,
    summary: "The model's context window in tokens, where the built-in figure is wrong.",
    aliases: ['context_length'],
  },
  providers: {
    schema: models.Providers,
    expects: 'a section for each provider, with keys such as base_url and key_env',
    fallback: {},
    summary: 'Endpoints of your own, by name.',
  },
  custom_providers: {
    schema: models.ProviderList,
    expects: 'a list of providers, each with name and base_url',
    fallback: [],
    summary: 'The same as a list, each with a name.',
  },
  model_aliases: {
    schema: models.Aliases,
    expects: 'a section for each alias, with model and provider',
    fallback: {},
    summary: 'Short names for a model with its provider.',
  },
  fallback_providers: {
    schema: models.Fallbacks,
    expects: 'a list, each with provider and model',
    fallback: [],
    summary: 'Models that take over a turn, in order, when the chosen one fails.',
  },
  fallback_model: {
    schema: models.Fallbacks,
    expects: 'a section with provider and model',
    fallback: [],
    summary: 'One such model, used if fallback_providers is empty.',
  },
  auxiliary: {
    schema: models.Auxiliary,
    expects: 'a section for each task, with model and provider',
    fallback: {},
    summary: 'The model for a side job, such as auxiliary.compression.model.',
  },
  'agent.reasoning_effort': {
    schema: models.Level,
    expects: `one of ${REASONING_LEVELS.join(', ')}`,
    fallback: undefined,
    summary: 'How hard the model thinks; if unset, it decides.',
  },
  'agent.reasoning_overrides': {
    schema: z.record(z.string(), models.Level),
    expects: 'a section of "model: level" lines',
    fallback: {},
    summary: 'The reasoning level for single models.',
  },
  'agent.service_tier': {
    schema: models.Tier,
    expects: `one of ${SERVICE_TIERS.join(', ')}`,
    fallback: 'normal' as const,
    summary: "When to pay for the provider's fast tier.",
  },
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
  keys: {
    // The screen checks it, since it has the table of keys.
    schema: z.unknown(),
    expects: 'a section for each context',
    fallback: undefined,
    summary: 'Keys of your own, as keys.CONTEXT.ACTION: a key, a list of keys, or [] for none.',
  },
  'delegation.provider': {
    ...TEXT,
    fallback: undefined,
    summary: "The provider for subagents, in place of the session's.",
  },
  'delegation.model': { ...TEXT, fallback: undefined, summary: "The model for subagents, in place of the session's." },
  'agent.max_turns': { ...CAP, fallback: 0, summary: 'Rounds of tool calls in one turn; 0 is unlimited.' },
  'agent.api_max_retries': { ...COUNT, fallback: 3, summary: 'Further tries after a passing failure of the model.' },
  'agent.stall_timeout': { ...SECONDS, fallback: 120, summary: 'Seconds of silence after which a request is retried.' },
  'approvals.mode': {
    // YAML 1.1 reads a bare `off` as false.
    schema: z.preprocess(
      (value) => (typeof value === 'boolean' ? (value ? 'manual' : 'off') : String(value).toLowerCase()),
      z.enum(['manual', 'smart', 'off']),
    ),
    expects: 'manual, smart or off',
    fallback: 'manual' as const,
    summary: 'How much runs without asking: manual, smart or off.',
  },
  'approvals.allow': { ...RULES, fallback: [], summary: 'Rules for what runs without asking.' },
  'approvals.ask': { ...RULES, fallback: [], summary: 'Rules for what asks, even where it would not have.' },
  'approvals.deny': { ...RULES, fallback: [], summary: 'Rules for what never runs, even with --yolo.' },
  command_allowlist: {
    ...RULES,
    fallback: [],
    summary: "Hermes Agent's list of allowed commands and globs. Its names for whole classes of danger grant nothing.",
  },
  'approvals.timeout': { ...SECONDS, fallback: 300, summary: 'Seconds without a key before a request expires.' },
  'approvals.cron_mode': {
    ...TEXT,
    fallback: 'deny',
    summary: "Hermes Agent's approve grants nothing here: a cron job is refused whatever would need approval.",
  },
  'cron.timeout': { ...SECONDS, fallback: 3600, summary: 'Seconds after which the run of a cron job is stopped.' },
  timezone: {
    schema: z
      .string()
      .trim()
      .refine(isTimeZone)
      .transform((name) => name || undefined),
    expects: 'a time zone such as Europe/Berlin',
    fallback: undefined,
    summary: "The time zone of cron schedules; else this machine's.",
  },
  'checkpoints.enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'Keep the state of the workspace around each turn that changes it, for /undo.',
  },
  'checkpoints.max_snapshots': { ...SIZE, fallback: 20, summary: 'Checkpoints kept for each workspace.' },
  'checkpoints.max_total_size_mb': { ...SIZE, fallback: 500, summary: "Megabytes for one workspace's checkpoints." },
  'checkpoints.max_file_size_mb': { ...SIZE, fallback: 10, summary: 'Megabytes above which a file is not covered.' },
  'checkpoints.max_files': { ...SIZE, fallback: 50_000, summary: 'A workspace with more files gets no checkpoints.' },
  'checkpoints.retention_days': { ...SIZE, fallback: 7, summary: 'Days for which a checkpoint is kept.' },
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
  'goals.max_turns': { ...SIZE, fallback: 20, summary: 'Turns that a /goal may take before it pauses.' },
  'loops.max_ticks': { ...CAP, fallback: 100, summary: 'Runs of a /loop before it pauses; 0 is unlimited.' },
  'moa.default_preset': { ...TEXT, fallback: 'default', summary: 'The preset that /moa uses.' },
  'moa.presets': {
    schema: models.MoaPresets,
    expects: 'names, each with a list of reference_models and an aggregator',
    fallback: {},
    summary: 'For /moa: by name, the reference_models that advise and the aggregator that acts.',
  },
  'spending.cap_usd': {
    schema: DOLLARS,
    expects: 'a number of dollars, or 0 for no cap',
    fallback: 0,
    summary: 'Dollars that a session may spend before it pauses and asks; 0 is no cap.',
  },
  'spending.prices': {
    schema: z.record(z.string(), PRICE),
    expects: 'model names, each with input and output, and maybe cache_read and cache_write, as numbers',
    fallback: undefined,
    summary: 'Dollars per million tokens, by model: input, output, cache_read, cache_write.',
  },
  'terminal.backend': {
    schema: z.literal('local'),
    expects: '"local": commands run on this machine only, so use another HERMES_HOME if Hermes needs this backend',
    fallback: 'local' as const,
    summary: 'Where commands run. Anything but local is an error.',
  },
  'terminal.timeout': {
    ...SECONDS,
    fallback: 180,
    summary: 'Seconds a command may run, unless the model sets another.',
  },
  'terminal.env_passthrough': {
    ...NAMES,
    fallback: [],
    summary: 'Variables that commands get although they are provider keys or come from .env.',
  },
  quick_commands: {
    schema: z.record(z.string(), z.object({ type: PART, command: PART, target: PART, description: PART }).catch({})),
    expects: 'a section for each command',
    fallback: {},
    summary: 'Your own slash commands: NAME: {type: exec, command: ...} or NAME: {type: alias, target: ...}.',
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
  'sessions.auto_prune': {
    ...SWITCH,
    fallback: undefined,
    summary: 'Delete sessions unused for 90 days, unless they were renamed.',
  },
  'voice.enabled': { ...SWITCH, fallback: false, summary: 'Let the dictation key record.' },
  'voice.record_command': { ...TEXT, fallback: undefined, summary: 'A shell command that records to $AUDIO_FILE.' },
  'voice.transcribe_command': {
    ...TEXT,
    fallback: undefined,
    summary: 'A shell command that prints the words in $AUDIO_FILE.',
  },
  'voice.speak_command': { ...TEXT, fallback: undefined, summary: 'A shell command that speaks its standard input.' },
  'gateway.on_hangup': {
    schema: z.enum(['auto', 'detach', 'stop']),
    expects: 'auto, detach or stop',
    fallback: 'auto' as const,
    summary: 'What becomes of a turn when the terminal closes: detach, stop, or auto, which detaches under SSH only.',
  },
  'gateway.drain_timeout': {
    ...SECONDS,
    fallback: 30,
    summary: 'Seconds that a stopping gateway gives the turns under way.',
  },
  'delegation.max_iterations': {
    ...CAP,
    fallback: 250,
    summary: 'Rounds of tool calls for one subagent; 0 is unlimited.',
  },
  'delegation.max_concurrent_children': { ...SIZE, fallback: 10, summary: 'Subagents of one call that run at a time.' },
  'delegation.max_spawn_depth': {
    ...SIZE,
    fallback: 1,
    summary: 'Levels of subagents; at 1 they cannot start their own.',
  },
  'skills.external_dirs': { ...NAMES, fallback: [], summary: 'More folders of skills, such as ~/.claude/skills.' },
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
  'platform_toolsets.cli': { ...NAMES, fallback: ['hermes-cli'], summary: 'The toolsets to offer; by default, all.' },
  'agent.disabled_toolsets': { ...NAMES, fallback: [], summary: 'Toolsets and tools that are never offered.' },
  mcp_servers: {
    // Each entry is checked when its server starts, so that a bad one stops nothing else.
    schema: z.record(z.string(), z.unknown()),
    expects: 'a section with an entry for each server',
    fallback: {},
    summary: 'MCP servers by name, each with a command and args, or a url.',
  },
  hooks: {
    schema: HookSettings,
    expects:
      'a list for each event, of entries with a command, and maybe a matcher (a regular expression), a timeout (seconds) and fail_closed (true or false)',
    fallback: undefined,
    summary: 'Programs to run at events, such as hooks.pre_tool_call: command, matcher, timeout, fail_closed.',
  },
  hooks_auto_accept: {
    schema: z.union([z.boolean(), z.stringbool()]),
    expects: 'true or false',
    fallback: false,
    summary: 'Run shell hooks without asking for consent.',
  },
  'plugins.disabled': { ...NAMES, fallback: [], summary: 'Plugins that are not loaded.' },
  'plugins.hook_callback_timeout': { ...SECONDS, fallback: 30, summary: "Seconds for one call of a plugin's hook." },
  'plugins.tool_timeout': { ...SECONDS, fallback: 300, summary: "Seconds for one call of a plugin's tool." },
  'tools.budget_bytes': {
    ...COUNT,
    fallback: 24_000,
    summary: 'Bytes of MCP and plugin tool definitions past which they load on demand.',
  },
  'memory.memory_enabled': { ...SWITCH, fallback: true, summary: "Keep the model's own notes, in MEMORY.md." },
  'memory.user_profile_enabled': { ...SWITCH, fallback: true, summary: 'Keep notes about you, in USER.md.' },
  'memory.memory_char_limit': { ...SIZE, fallback: 2200, summary: 'Characters that the model may keep in MEMORY.md.' },
  'memory.user_char_limit': { ...SIZE, fallback: 1375, summary: 'Characters that the model may keep in USER.md.' },
  'memory.write_approval': {
    ...SWITCH,
    fallback: false,
    summary: 'Stage changes to the memory, for /memory to approve.',
  },
  'web.searxng_url': { ...ADDRESS, fallback: undefined, summary: 'A SearXNG for web_search, in place of SEARXNG_URL.' },
  'web.provider_search': {
    ...SWITCH,
    fallback: undefined,
    summary: "Use the model's endpoint for web_search where no SearXNG is set. Unset, only Anthropic's own is used.",
  },
  'tool_output.max_bytes': { ...SIZE, fallback: 50_000, summary: "Bytes of a command's output that the model gets." },
  'tool_output.max_lines': { ...SIZE, fallback: 2000, summary: 'Lines that one read of a file returns.' },
  'tool_output.max_line_length': { ...SIZE, fallback: 2000, summary: 'Characters kept of a line read or found.' },
} satisfies Record<string, Setting>;

export type SettingKey = keyof typeof SETTINGS;

export type Settings = {
  readonly [Key in SettingKey]:
    z.output<(typeof SETTINGS)[Key]['schema']> | Extract<(typeof SETTINGS)[Key]['fallback'], undefined>;
};

export const DEFAULT_SETTINGS = Object.fromEntries(
  Object.entries(SETTINGS).map(([key, { fallback }]) => [key, fallback]),
) as unknown as Settings;
