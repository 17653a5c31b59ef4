import type * as z from 'zod';
import type { SeenFiles } from '../../workspace/seen-files.js';
import type { Settings } from '../../../config/settings.js';
import type { KeepFiles } from './keep-files.js';
import type { Image } from '../../store/sessions/blocks.js';
import type { SeenFile } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Model } from '../../models/model.js';
import type { Action } from '../../policy/action.js';
import type { GitCall } from '../../policy/situation.js';
import type { Revisable } from '../approvals/proposed-text.js';
import type { ToolItem } from '../../../protocol/values.js';
import type { CommandOutput } from '../../workspace/output.js';
import type { Terminals } from '../../workspace/terminals.js';
import type { ShellVariables } from '../../workspace/variables.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { LoadFilter } from '../../secrets/notes.js';
import type { TurnEnd } from '../conversation.js';
import type { Prompts } from '../prompts.js';

export interface Assignment {
  goal: string;
  context?: string;
  /** It may start subagents of its own, as far as `delegation.max_spawn_depth` goes. */
  mayDelegate: boolean;
  /** Picks its model, as `auxiliary.<task>`. */
  task?: string;
  /** It goes on beside the conversation. */
  isBackground?: boolean;
  /** That of an earlier subagent, which takes `goal` as its next message. */
  history?: SessionLog;
  /** What a subagent definition says of it. */
  defined?: { name: string; prompt: string; mayUse: (tool: OfferedTool) => boolean; model: Model | undefined };
}

/** A subagent that shows in the tool log, and has yet to start. */
export interface QueuedSubagent {
  readonly history: SessionLog;
  readonly itemId: string;
  cost(): number | null;
  /** It hears of this at its next request. */
  steer(message: string): void;
  run(signal: AbortSignal): Promise<TurnEnd>;
}

/** A text is missing where there was, or is, no such file. */
export interface EditedFile {
  path: string;
  before?: string;
  after?: string;
}

/** Resolves, in a bounded time, with lines for the model on what an edit broke. */
export type ReviewEdit = (files: EditedFile[], call: ToolContext) => Promise<string[]>;

export interface ToolContext {
  /** This call's item in the tool log. */
  readonly itemId: string;
  /** Where commands run and files lie. It is open. */
  readonly workspace: Workspace;
  /** Where the last command left off. Relative paths start here. */
  readonly cwd: string;
  readonly settings: Settings;
  /** For child processes on this machine: the user's own, without the keys of model providers. */
  readonly env: NodeJS.ProcessEnv;
  /** For commands in the workspace, with what its start-up files export. */
  readonly shellEnv: () => Promise<NodeJS.ProcessEnv>;
  readonly variables: ShellVariables;
  /** Variables that the sandbox lets in although they look secret. */
  readonly passthrough: readonly string[];
  readonly terminals: Terminals;
  readonly seenFiles: SeenFiles;
  readonly keep: KeepFiles;
  readonly reviewEdit: ReviewEdit;
  readonly secrets: LoadFilter;
  /** Resolves with the test for files that an ask or deny rule guards against reading, if there is such a rule. */
  readonly readGuard: () => Promise<((path: string) => unknown) | undefined>;
  readonly prompts: Pick<Prompts, 'ask' | 'askForWork'>;
  readonly isSubagent: boolean;
  /** One level below whoever made this call. */
  readonly queueSubagent: (assignment: Assignment) => QueuedSubagent;
  /** On abort, a running tool ends what it started and resolves at once with what it has. */
  readonly signal: AbortSignal;
}

export interface ToolResult {
  /** What the model reads. */
  text: string;
  images?: Image[];
  /** The tools that this result brings to the model. */
  loadedTools?: string[];
  /** The files that the model knows from here on, having read or written them. */
  seenFiles?: SeenFile[];
  isError?: boolean;
  /** What the tool log shows; by default, the end of `text`. */
  display?: string;
  exitCode?: number;
  /** The result in brief, for the tool log. */
  brief?: Pick<ToolItem, 'changed' | 'tally' | 'timed_out'>;
  /** Settles when what it left running has ended. */
  outlasting?: Promise<unknown>;
  /** Where later calls start. */
  cwd?: string;
}

export interface RunControls {
  /** Policy allowed it only inside the sandbox. */
  sandboxed: boolean;
  /** What it must not change there, since no checkpoint holds it. */
  readOnlyPaths?: readonly string[];
  /** The git commands in it that may change the repository there. */
  gitCalls?: GitCall[] | undefined;
  /** Policy took it for read-only, so no setting of the project's may make it run another program. */
  unasked: boolean;
  /** The user said yes to this very call, or to all that change something. */
  isApproved?: boolean;
  /** The user typed it, or a subagent asked for it: the session's model does not wait for it. */
  caller?: 'user' | 'subagent';
  /** Takes the latest lines of output, a few times a second, and a command's whole output with its colours. */
  onOutput: (tail: string, whole?: CommandOutput) => void;
  /** Says that the call takes keys under its id, and whether it is waiting for some. */
  onInteractive: (isWaiting: boolean) => void;
  /** Has a further action judged, and put to the user if need be. Rejects, in words for the model, unless granted. */
  authorize: (action: Action) => Promise<void>;
  /** Likewise, also for what the call has left running. Resolves with why it is refused, if it is. */
  permit?: (action: Action, signal: AbortSignal) => Promise<string | undefined>;
}

export interface PreparedCall extends Revisable {
  readonly action: Action;
  /** Does `action`, and nothing else that `authorize` has not granted. */
  run(controls: RunControls): Promise<ToolResult>;
}

/** An error thrown by `prepare` or `run` goes to the model as the call's result, so it should say what to try. */
export interface Tool<Input = unknown> {
  readonly name: string;
  /** Other names that a call may use. */
  readonly aliases?: readonly string[];
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** What the model is shown, where that cannot be derived from `input`. */
  readonly jsonSchema?: Record<string, unknown>;
  /** Seldom needed, so its definition is sent only once `tool_search` has found it. */
  readonly onDemand?: boolean;
  /** It is of no use until a result has held a mask, so it does not by itself bring `tool_search` before then. */
  readonly isForMasks?: boolean;
  /** It is not offered where there is nobody to ask. */
  readonly needsUser?: boolean;
  /** Calls that change nothing run side by side. */
  readonly readOnly: boolean;
  /** The command, path or pattern, for the tool log. */
  summarize(input: Input): string;
  /** Works out what the call would do. It runs before policy and maybe twice, so it changes nothing. */
  prepare(input: Input, context: ToolContext): Promise<PreparedCall>;
}

export interface OfferedTool<Input = unknown> extends Tool<Input> {
  readonly toolset: string;
  /** It comes from an MCP server or a plugin. */
  readonly isExternal?: boolean;
  /** With its server's name and its own as they were given, which is how Claude Code's files spell it. */
  readonly unmendedName?: string;
  /** It takes arguments besides those that `jsonSchema` lists. */
  readonly takesAnyName?: boolean;
}
