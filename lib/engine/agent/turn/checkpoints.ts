import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { abortable, waitAtMost } from '../../../base/waiting.js';
import type { Recorder, Replacement } from '../../store/checkpoints/recorder.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import { newId } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Workspace } from '../../workspace/workspace.js';
import { lastEntry } from '../conversation.js';
import type { Notify } from '../feed.js';
import type { Services } from '../services.js';

const INTERRUPT_GRACE_MS = 300;
const PATIENCE_S = 120;
const SILENT_FOR_S = 5;
const CLOSING_MS = 3000;
/** A scan that takes longer goes on while the model answers. */
const BRIEFLY_MS = 250;
const MAX_LABEL = 60;
const MAX_NAMED = 5;
export const SWITCHED_OFF = 'checkpoints.enabled is false';

/** A command, or any call that may change files without saying which. */
export interface Watch {
  /** Why its changes cannot be taken back. */
  problem?: string;
  /** What no checkpoint holds, as strings of bytes. */
  unheld: string[];
  /** `outlasting` settles when what it left running has ended. */
  end(outlasting?: Promise<unknown>): Promise<void>;
}

/** Records what each turn changes, or what one background task does. A failure costs only the call that meets it. */
export class TurnCheckpoints {
  /** When a call last went without a checkpoint. */
  lastFailedAt = 0;
  private open: { id: string; label: string; recorder?: Promise<Recorder> } | undefined;
  /** The records of earlier turns, until they are whole. It never rejects. */
  private closing: Promise<unknown> = Promise.resolve();
  private isForewarned = false;
  private isPruning = false;
  private loaded: CheckpointStore | undefined;
  private lastWarning: string | undefined;
  /** Why the last edit could not be kept. */
  private editProblem: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly isOn: () => boolean,
    private readonly workspace: Workspace,
    private readonly log: SessionLog,
    private readonly notify: Notify,
    private readonly lifetime: AbortSignal,
    /** Its changes belong to no turn. */
    private readonly task?: string,
  ) {}

  forTask(title: string): TurnCheckpoints {
    const { services, isOn, workspace, log, notify, lifetime } = this;
    return new TurnCheckpoints(services, isOn, workspace, log, notify, lifetime, title);
  }

  /** Call once the workspace is open. Says, once, if its commands will have no checkpoint. */
  async forewarn(signal: AbortSignal): Promise<void> {
    const disk = this.workspace.far?.disk;
    if (!disk || disk.mountedAt || this.isForewarned || !this.isOn()) return;
    const { hasGit, lacksGit } = await import('../../store/checkpoints/far-snapshots.js');
    const canTakeBack = await hasGit(disk, signal);
    this.isForewarned = true;
    if (canTakeBack) return;
    this.lastWarning = lacksGit(disk);
    this.notify('warning', `/undo cannot take back what commands change, since ${this.lastWarning}. It can for edits.`);
  }

  /** Resolves with the reason why an edit could not be taken back, if there is one. */
  async beforeEdit(signal: AbortSignal, isInWorkspace: boolean): Promise<string | undefined> {
    try {
      const recorder = await abortable(this.recorder(), signal);
      if (isInWorkspace) recorder.takeBase();
      return this.editProblem;
    } catch (error) {
      signal.throwIfAborted();
      return this.report(error);
    }
  }

  /** Keeps what `write` replaces. If that fails, it writes all the same, unless `isNeeded`. */
  async keep(replacements: Replacement[], write: () => Promise<void>, isNeeded: boolean): Promise<void> {
    let settle: ((wasWritten: boolean) => void) | undefined;
    try {
      settle = await (await this.recorder()).keepFiles(replacements);
      this.editProblem = undefined;
    } catch (error) {
      const problem = this.report(error);
      if (problem !== SWITCHED_OFF) this.editProblem = problem;
      if (isNeeded) throw new Error(`Nothing was changed, since there is no checkpoint: ${problem}. Try again to ask.`);
      void this.open?.recorder?.then((recorder) => recorder.noteGap(replacements.map(({ path }) => path)), ignore);
    }
    try {
      await write();
    } catch (error) {
      settle?.(false);
      throw error;
    }
    settle?.(true);
  }

  async beforeCommand(signal: AbortSignal, label?: string): Promise<Watch> {
    const waiting = new AbortController();
    // Counted in ticks, so that the time for which the engine is stopped does not count.
    let seconds = 0;
    const clock = setInterval(() => {
      if (++seconds === SILENT_FOR_S)
        this.notify('info', 'Taking a checkpoint. In a large folder the first takes a while.');
      if (seconds > PATIENCE_S) waiting.abort();
    }, 1000);
    const patience = AbortSignal.any([signal, waiting.signal]);
    let recorder: Recorder | undefined;
    try {
      const entered = (recorder = await abortable(this.recorder(label), patience));
      const unheld = await abortable(entered.enter(patience), patience);
      this.lastWarning = undefined;
      const end = (outlasting?: Promise<unknown>) =>
        waitAtMost(
          // There, whatever changes files next waits for it.
          this.loaded?.unmounted ? 0 : BRIEFLY_MS,
          entered.leave(outlasting).catch((error: unknown) => this.report(error)),
        );
      return { unheld, end };
    } catch (error) {
      signal.throwIfAborted();
      const problem = this.report(waiting.signal.aborted ? `it takes over ${PATIENCE_S} seconds, and goes on` : error);
      return { problem, unheld: [], end: async () => recorder?.noteGap() };
    } finally {
      clearInterval(clock);
    }
  }

  /** Call when the turn or task ends, however it ends. What takes long goes on without the caller. */
  async afterTurn(signal: AbortSignal): Promise<void> {
    const recorder = this.open?.recorder;
    this.open = undefined;
    if (!recorder) return;
    this.closing = Promise.all([this.closing, recorder.then((each) => each.end()).catch(ignore)]);
    void this.closing.then(() => this.prune());
    await waitAtMost(CLOSING_MS, abortable(this.closing, signal, INTERRUPT_GRACE_MS));
  }

  /** The workspace's store, once all that this session did is on record. */
  async store(signal: AbortSignal): Promise<CheckpointStore> {
    await abortable(this.closing, signal);
    return this.load();
  }

  prune(): void {
    const { loaded, lifetime } = this;
    if (this.isPruning || !loaded || lifetime.aborted) return;
    this.isPruning = true;
    void import('../../store/checkpoints/prune.js')
      .then(({ prune }) => prune(loaded, lifetime))
      .catch((error: unknown) => lifetime.aborted || this.services.debugLog('checkpoints', error))
      .finally(() => (this.isPruning = false));
  }

  private async recorder(label = this.task): Promise<Recorder> {
    const { log } = this;
    if (!this.open) {
      const id = this.task === undefined ? log.append({ type: 'checkpoint' }).id : newId();
      const request = lastEntry(log.branch, 'user');
      this.open = { id, label: clipEnd(oneLine(label ?? request?.display ?? request?.text ?? ''), MAX_LABEL) };
    }
    if (!this.isOn()) throw new Error(SWITCHED_OFF);
    const { open } = this;
    open.recorder ??= Promise.all([import('../../store/checkpoints/recorder.js'), this.load()])
      .then(([{ Recorder }, store]) =>
        Recorder.begin(store, { id: open.id, label: open.label, session: log.header.id }, this.lifetime),
      )
      .catch((error: unknown) => {
        open.recorder = undefined;
        throw error;
      });
    return open.recorder;
  }

  private async load(): Promise<CheckpointStore> {
    const { CheckpointStore } = await import('../../store/checkpoints/store.js');
    const { config } = this.services;
    await this.workspace.open();
    const far = this.workspace.far?.disk;
    const folder = far ? (far.mountedAt ?? far.root + far.folder) : this.log.header.cwd;
    if (this.loaded?.workspace !== folder)
      this.loaded = await CheckpointStore.open(config.home, folder, () => config.settings);
    this.loaded.far = far;
    return this.loaded;
  }

  /** The same trouble is told once, however often it is met. */
  private report(error: unknown): string {
    const reason = messageOf(error).replace(/\.$/, '');
    this.lastFailedAt = Date.now();
    if (reason !== this.lastWarning && reason !== SWITCHED_OFF && !this.lifetime.aborted)
      this.notify('warning', `No checkpoint: ${reason}. /undo cannot take this call back; the next one tries again.`);
    return (this.lastWarning = reason);
  }
}

const ignore = () => {};

export function nameSome(names: string[], most = MAX_NAMED): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).map(oneLine).join(', ') + more;
}
