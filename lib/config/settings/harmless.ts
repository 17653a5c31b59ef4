// Hermes takes values that we do not, such as 0 for "no limit". Where the default can stand in, that is only a warning.
// A setting that says what may run, where data goes or what is spent is never listed: it must not fall back.
const HARMLESS = [
  'agent.api_max_retries',
  'agent.personalities',
  'agent.reasoning_effort',
  'agent.reasoning_overrides',
  'agent.service_tier',
  'agent.stall_timeout',
  'approvals.cron_mode',
  'checkpoints',
  'compression',
  'context_file_max_chars',
  'cron.timeout',
  'delegation.max_concurrent_children',
  'delegation.max_spawn_depth',
  'display',
  'gateway.drain_timeout',
  'memory.memory_char_limit',
  'memory.user_char_limit',
  'model.context_length',
  'personalities',
  'plugins.hook_callback_timeout',
  'plugins.tool_timeout',
  'provider_routing.sort',
  'quick_commands',
  'skills.auto_load',
  'skills.external_dirs',
  'terminal.timeout',
  'tool_output',
  'tools.budget_bytes',
  'voice',
];

export function isHarmless(key: string): boolean {
  return HARMLESS.some((name) => key === name || key.startsWith(`${name}.`));
}
