// What a feature's entry file hands to the wiring, and what the engine lends to features.
import type { Layer } from '../../config/overrides.js';
import type { Item } from '../../protocol/shapes.js';
import type { Extension } from '../agent/session/extension.js';
import type { CommandSource } from '../commands/command.js';
import type { Feed } from '../agent/feed.js';
import type { Prompts } from '../agent/prompts.js';
import type { Choices, Permissions } from '../agent/approvals/permissions.js';
import type { TurnEnd } from '../agent/conversation.js';

/** One feature in one session. */
export interface Feature extends Extension, CommandSource {}

/** One prompt, for a stored session of its own. */
export interface RunRequest {
  cwd: string;
  /** Stored in the session's header, such as `cron`. */
  source: string;
  title: string;
  prompt: string;
  /** Its approvals wait for somebody to attach and answer. Otherwise the answer is no. */
  isAttended: boolean;
  model?: string;
  provider?: string;
  toolsets?: string[];
  skills?: string[];
  /** Those of the session that starts it. */
  overrides?: readonly Layer[];
  /** Runs before the prompt is submitted: the place to note the id, set a mode or watch the feed. */
  onOpen?(session: OpenedSession): void | Promise<void>;
}

export interface OpenedSession {
  readonly id: string;
  readonly feed: Feed;
  readonly prompts: Prompts;
  readonly permissions: Permissions;
  readonly choose: (changes: Partial<Choices>) => void;
}

export interface RunResult extends TurnEnd {
  sessionId: string;
  transcript: Item[];
  /** What it had to go without, such as a skill that did not load. */
  omissions: string[];
}

/** Keeps the engine alive until the turn has ended, which `signal` hastens. Rejects if the turn cannot start. */
export type RunInNewSession = (request: RunRequest, signal: AbortSignal) => Promise<RunResult>;
