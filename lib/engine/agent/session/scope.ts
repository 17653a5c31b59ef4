import type { Config } from '../../../config/config.js';
import type { Log } from '../../../config/log.js';
import type { NoticeItem } from '../../../protocol/shapes.js';
import type { Terminals } from '../../workspace/terminals.js';
import type { Model } from '../../models/model.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { TurnCheckpoints } from '../turn/checkpoints.js';
import type { Compactor } from '../context/compaction/compactor.js';
import type { Feed } from '../feed.js';
import type { HookAnswer, Occurrence } from '../hooks.js';
import type { ModelAccess } from '../model/access.js';
import type { Meter } from '../model/meter.js';
import type { Permissions } from '../approvals/permissions.js';
import type { Prompts } from '../prompts.js';
import type { SystemPrompt } from '../context/system-prompt.js';
import type { Toolbox } from '../toolbox/toolbox.js';
import type { SessionWork } from '../running-work.js';
import type { Assignment, QueuedSubagent } from '../toolbox/tool.js';

/** What the wiring hands to every session. */
export interface Services {
  config: Config;
  debugLog: Log;
  /** Stands in for the configured provider. */
  demoModel?: Model;
}

/** What a turn may use of its session. */
export interface SessionScope {
  readonly services: Services;
  /** The names of the subagents from the session down to this one; empty for the session itself. */
  readonly lineage: readonly string[];
  readonly log: SessionLog;
  readonly work: SessionWork;
  readonly feed: Feed;
  readonly model: ModelAccess;
  readonly prompts: Prompts;
  readonly permissions: Permissions;
  readonly tools: Toolbox;
  readonly terminals: Terminals;
  readonly checkpoints: TurnCheckpoints;
  readonly systemPrompt: SystemPrompt;
  readonly meter: Meter;
  readonly compactor: Compactor;
  /** The notes that extensions want repeated after a compaction. */
  restate(): string[];
  /** Tells the user's hooks. It never rejects: on abort it resolves at once, so check `signal` before acting. */
  hook(occurrence: Occurrence, signal: AbortSignal): Promise<HookAnswer>;
  /** Appends what has happened beside the conversation since the last request. */
  deliverNews(): void;
  /** Shows and stores a line for the user. */
  notify(level: NoticeItem['level'], text: string): void;
  /** Picks up edits to the settings, and warns once about a broken file. */
  refreshConfig(): Promise<void>;
  queueSubagent(assignment: Assignment, place: { parentItemId?: string; cwd: string }): QueuedSubagent;
  publishState(): void;
}
