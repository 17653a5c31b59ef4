// The public plugin API. It ships as it is, as dist/plugin.d.ts, so it holds only types and imports nothing.

/** The default export of a plugin. It must register everything before it returns or resolves. */
export type Plugin = (hermes: PluginApi) => void | Promise<void>;

export interface PluginApi {
  command(command: PluginCommand): void;
  tool(tool: PluginTool): void;
  hook(event: HookName, callback: HookCallback): void;
}

export interface PluginCommand {
  /** Without the slash: letters, digits, `_` and `-`. */
  name: string;
  description?: string;
  /** A hint at its arguments, such as `[file]`. */
  usage?: string;
  /** Gets the text after the name. What it returns is shown to the user. */
  run(args: string, context: PluginContext): string | void | Promise<string | void>;
}

export interface PluginTool {
  name: string;
  description: string;
  /** A JSON Schema of type `object`, which the input is checked against. */
  parameters?: Record<string, unknown>;
  /** What it returns or throws goes to the model; anything but text goes as JSON. */
  run(input: Record<string, unknown>, context: PluginContext): unknown;
}

export interface PluginContext {
  readonly sessionId: string;
  /** The session's folder. */
  readonly cwd: string;
  /** Aborts when the user interrupts, or time runs out. */
  readonly signal: AbortSignal;
  /** Resolves with one of `choices`, or with undefined if the question is closed or there is nobody to ask. */
  readonly choose: (question: string, choices: string[]) => Promise<string | undefined>;
  /** Submits a message as the user would; during a turn it is queued. */
  readonly send: (text: string) => Promise<void>;
}

export type HookName =
  | 'pre_tool_call'
  | 'post_tool_call'
  | 'pre_llm_call'
  | 'post_llm_call'
  | 'pre_api_request'
  | 'post_api_request'
  | 'on_session_start'
  | 'on_session_end'
  | 'on_session_finalize'
  | 'on_session_reset'
  | 'subagent_stop'
  | 'pre_command';

/** The same that a shell hook reads on its standard input. */
export interface HookEvent {
  hook_event_name: HookName;
  tool_name: string | null;
  tool_input: Record<string, unknown> | null;
  session_id: string;
  cwd: string;
  extra: Record<string, unknown>;
}

export interface HookReply {
  /** From `pre_tool_call`, stops the call. No reply can allow one. */
  decision?: 'block';
  reason?: string;
  /** Text for the model. */
  context?: string;
}

export type HookCallback = (event: HookEvent, context: PluginContext) => HookReply | void | Promise<HookReply | void>;
