import * as z from 'zod';
import { HookSettings } from '../hook-kinds.js';
import { SECONDS, COUNT, SIZE, ADDRESS, CAP, SWITCH, PART, TEXT, type Setting } from '../kinds.js';
import { NAMES, PATHS } from '../list-kinds.js';

/** Where `tool_output.max_bytes` is not set. A command's output has less room, since the rest of it is kept. */
export const USUAL_RESULT_BYTES = 50_000;

// Hermes's setup writes these to .env, where they go stale.
const fromHermes = (name: string) => ({ name, outranksFile: false });

export const TOOL_SETTINGS = {
  'agent.max_turns': {
    ...CAP,
    fallback: 0,
    aliases: ['max_turns'],
    variable: { name: 'HERMES_MAX_ITERATIONS', outranksFile: false },
    summary: 'Rounds of tool calls in one turn; else HERMES_MAX_ITERATIONS. 0 is unlimited.',
  },
  'terminal.backend': {
    schema: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(['local', 'ssh', 'docker'])),
    expects:
      'local, ssh or docker, since there is no other here. To run commands on this machine, set terminal.backend to local; if Hermes needs its backend, use another HERMES_HOME',
    fallback: 'local' as const,
    aliases: ['terminal.env_type'],
    variable: fromHermes('TERMINAL_ENV'),
    summary: 'Where commands run; else terminal.env_type, else TERMINAL_ENV. One that is not here is an error.',
  },
  'terminal.cwd': {
    ...TEXT,
    fallback: '.',
    variable: fromHermes('TERMINAL_CWD'),
    summary:
      'Where work starts, from the home on a host and from /workspace in a container; else TERMINAL_CWD. The local backend ignores it.',
  },
  'terminal.ssh_host': {
    ...TEXT,
    fallback: undefined,
    variable: fromHermes('TERMINAL_SSH_HOST'),
    summary: 'The host of the ssh backend, as your ssh knows it; else TERMINAL_SSH_HOST.',
  },
  'terminal.ssh_user': {
    ...TEXT,
    fallback: undefined,
    variable: fromHermes('TERMINAL_SSH_USER'),
    summary: "The user there; else TERMINAL_SSH_USER, else ssh's own choice.",
  },
  'terminal.ssh_port': {
    ...SIZE,
    fallback: 22,
    variable: fromHermes('TERMINAL_SSH_PORT'),
    summary: "Its port; else TERMINAL_SSH_PORT. At 22, ssh's own choice holds.",
  },
  'terminal.ssh_key': {
    ...TEXT,
    fallback: undefined,
    variable: fromHermes('TERMINAL_SSH_KEY'),
    summary: 'A file with a private key for it; else TERMINAL_SSH_KEY.',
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
  'terminal.shell_init_files': {
    ...PATHS,
    expects: 'a list of files, such as [~/.nvm/nvm.sh]',
    fallback: [],
    summary: 'Files that bash reads once, whose exported variables commands then get.',
  },
  'terminal.auto_source_bashrc': {
    ...SWITCH,
    fallback: true,
    summary: 'With no shell_init_files, add what ~/.profile, ~/.bash_profile and ~/.bashrc export.',
  },
  quick_commands: {
    schema: z.record(z.string(), z.object({ type: PART, command: PART, target: PART, description: PART }).catch({})),
    expects: 'a section for each command',
    fallback: {},
    summary: 'Your own slash commands: NAME: {type: exec, command: ...} or NAME: {type: alias, target: ...}.',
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
  'platform_toolsets.cli': { ...NAMES, fallback: ['hermes-cli'], summary: 'The toolsets to offer; by default, all.' },
  'platform_toolsets.cron': {
    ...NAMES,
    fallback: undefined,
    summary: 'The same for cron jobs that name none; by default, those above.',
  },
  'agent.disabled_toolsets': { ...NAMES, fallback: [], summary: 'Toolsets and tools that are never offered.' },
  'lsp.enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'Let installed language servers check edits in trusted folders.',
  },
  'lsp.wait_timeout': { ...SECONDS, fallback: 5, summary: 'Seconds that an edit waits for a language server.' },
  'lsp.idle_timeout': {
    ...SECONDS,
    fallback: 600,
    summary: 'Seconds without an edit after which a language server ends.',
  },
  'lsp.servers': {
    schema: z.record(
      z.string(),
      z
        .object({
          disabled: SWITCH.schema.nullish(),
          command: z.array(z.string()).nullish(),
          extensions: z.array(z.string()).nullish(),
          language_id: PART,
          env: z.record(z.string(), z.coerce.string()).nullish(),
          initialization_options: z.record(z.string(), z.unknown()).nullish(),
        })
        .nullable(),
    ),
    expects: 'a section for each server, in which command and extensions are lists',
    fallback: {},
    summary: 'Language servers by name: disabled, command, extensions, language_id, env, initialization_options.',
  },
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
      'a list for each event, of entries with a command, and maybe a matcher (a regular expression, such as terminal|patch), a timeout (seconds) and fail_closed (true or false)',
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
  'web.searxng_url': { ...ADDRESS, fallback: undefined, summary: 'A SearXNG for web_search, in place of SEARXNG_URL.' },
  'web.provider_search': {
    ...SWITCH,
    fallback: undefined,
    summary: "Use the model's endpoint for web_search where no SearXNG is set. Unset, only Anthropic's own is used.",
  },
  'tool_output.max_bytes': {
    ...SIZE,
    fallback: undefined,
    summary: "Bytes of a result that the model gets. Unset, 16,000 of a command's and 50,000 of others.",
  },
  'tool_output.max_lines': { ...SIZE, fallback: 2000, summary: 'Lines that one read of a file returns.' },
  'tool_output.max_line_length': { ...SIZE, fallback: 2000, summary: 'Characters kept of a line read or found.' },
} satisfies Record<string, Setting>;
