import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import { abortable } from '../../../base/waiting.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { lastEntry } from '../conversation.js';
import type { Services } from '../services.js';
import type { Notify } from '../feed.js';

const INTERRUPT_GRACE_MS = 300;
const MAX_LABEL = 60;
const MAX_NAMED = 5;

interface Open {
  id: string;
  isTaken: Promise<boolean>;
  written: Set<string>;
}

/** Puts a checkpoint around each turn that may change something. A failure is a notice, and never stops the turn. */
export class TurnCheckpoints {
  private open: Open | undefined;
  /** Work that no turn waits for. It never rejects. */
  private background: Promise<unknown> = Promise.resolve();
  /** The settings under which the workspace proved out of reach. */
  private hopelessWith: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly log: SessionLog,
    private readonly notify: Notify,
    private readonly lifetime: AbortSignal,
  ) {
    const last = lastEntry(log.entries, 'checkpoint');
    if (last) this.inBackground((store) => this.finishLost(store, last.id));
  }

  /** Call before anything that may change files. `written` is what a file tool is about to write. */
  async beforeChange(signal: AbortSignal, { written = [], label }: { written?: string[]; label?: string } = {}) {
    if (!this.open) {
      const { log } = this;
      const { id } = log.append({ type: 'checkpoint' });
      const request = lastEntry(log.branch, 'user');
      const text = label ?? request?.display ?? request?.text ?? '';
      this.open = { id, isTaken: this.begin(id, clipEnd(oneLine(text), MAX_LABEL), signal), written: new Set() };
    }
    for (const path of written) this.open.written.add(path);
    await this.open.isTaken;
    signal.throwIfAborted();
  }

  /** Call when the turn ends, however it ends. After an interrupt the work goes on without the caller. */
  async afterTurn(signal: AbortSignal): Promise<void> {
    const { open } = this;
    this.open = undefined;
    if (!open || !(await open.isTaken)) return;
    this.inBackground(async (store) => {
      try {
        const missed = await store.finish(open.id, this.lifetime, { written: [...open.written] });
        if (missed.length > 0) this.warn(`/undo does not cover ${nameSome(missed)} (${NOT_COVERED}).`);
      } catch (error) {
        this.warn(`No checkpoint after this turn: ${reasonOf(error)}. /undo may not be able to take back its changes.`);
      }
    });
    const finished = this.background;
    this.prune();
    await abortable(finished, signal, INTERRUPT_GRACE_MS).catch(() => {});
  }

  /** The workspace's store, once this session's own work on it is done. */
  async store(signal: AbortSignal): Promise<CheckpointStore> {
    await abortable(this.background, signal);
    return this.load();
  }

  prune(): void {
    this.inBackground((store) => store.prune(this.lifetime));
  }

  private async begin(id: string, label: string, signal: AbortSignal): Promise<boolean> {
    const { services, log } = this;
    const { settings } = services.config;
    const caps = JSON.stringify(Object.entries(settings).filter(([key]) => key.startsWith('checkpoints.')));
    if (!settings['checkpoints.enabled'] || this.hopelessWith === caps) return false;
    try {
      const store = await this.store(signal);
      await abortable(store.begin({ id, session: log.header.id, label }, signal), signal);
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const { OutOfReach } = await import('../../process/git.js');
      if (error instanceof OutOfReach) this.hopelessWith = caps;
      const scope = error instanceof OutOfReach ? 'in this session' : 'for this turn';
      this.warn(`No checkpoints ${scope}: ${reasonOf(error)}. /undo will not take back changes to files.`);
      // A snapshot that was given up leaves objects behind.
      this.prune();
      return false;
    }
  }

  /** The engine stopped during that turn. The sooner it is closed, the fewer edits by hand pass for its own. */
  private async finishLost(store: CheckpointStore, id: string): Promise<void> {
    const isOpen = store.list().some((checkpoint) => checkpoint.id === id && !checkpoint.after);
    if (isOpen) await store.finish(id, this.lifetime, { late: true });
  }

  private inBackground(work: (store: CheckpointStore) => Promise<unknown>): void {
    this.background = this.background
      .then(async () => work(await this.load()))
      .catch((error: unknown) => this.lifetime.aborted || this.services.debugLog('checkpoints', error));
  }

  private async load(): Promise<CheckpointStore> {
    const { CheckpointStore } = await import('../../store/checkpoints/store.js');
    const { home, settings } = this.services.config;
    return new CheckpointStore(home, this.log.header.cwd, settings, (message) => this.warn(message));
  }

  private warn(text: string): void {
    if (!this.lifetime.aborted) this.notify('warning', text);
  }
}

export const NOT_COVERED = 'ignored, too large or outside the workspace';

export function nameSome(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.slice(0, MAX_NAMED).map(oneLine).join(', ') + more;
}

function reasonOf(error: unknown): string {
  return messageOf(error).replace(/\.$/, '');
}
