// Keeps the disk in step with the composer: its history and its unsent draft.
import { messageOf } from '../../base/errors.js';
import type { Home } from '../../config/home.js';
import { pastesIn } from '../state/chips.js';
import type { ScreenEvent } from '../state/events.js';
import { unsentElsewhere } from '../state/parking.js';
import type { State } from '../state/state.js';
import type { DraftFile } from './draft-file.js';
import type { HistoryFile } from './history-file.js';

const SAVE_AFTER_MS = 300;

/** The next screen gets it all back as one draft. */
function unsentOf(state: State): string {
  const others = unsentElsewhere(state);
  return others.length === 0 ? state.draft.text : [state.draft.text, ...others].filter(Boolean).join('\n');
}

export class Keeper {
  private files: Promise<{ history: HistoryFile; draft: DraftFile }> | undefined;
  private work: Promise<unknown> = Promise.resolve();
  private latest: State | undefined;
  private timer: NodeJS.Timeout | undefined;
  private savedText = '';
  private hadDraft = false;
  private savedCount = 0;
  private hasComplained = false;

  constructor(
    private readonly home: Home,
    private readonly post: (event: ScreenEvent) => void,
  ) {}

  follow(state: State): void {
    const { session, remoteHost = '', composer, draft } = state;
    if (!session || session.info.demo || state.readOnly) return;
    this.latest = state;
    this.files ??= this.open(`${remoteHost}:${session.info.cwd}`);
    if (composer.sentCount > this.savedCount) {
      for (const text of composer.history.slice(this.savedCount - composer.sentCount)) {
        this.inTurn(({ history }) => history.add(text));
      }
      this.savedCount = composer.sentCount;
    }
    const text = unsentOf(state);
    if (text === this.savedText) return;
    // What was just sent must not come back as a draft.
    if (text === '' || (draft.text === '' && this.hadDraft)) this.saveDraft();
    else this.timer ??= setTimeout(() => this.saveDraft(), SAVE_AFTER_MS);
  }

  async close(state: State): Promise<void> {
    if (this.files || state.draft.text || state.composer.sentCount) this.follow(state);
    if (this.timer) this.saveDraft();
    await this.work;
  }

  private async open(workspace: string) {
    const [{ HistoryFile }, { DraftFile }] = await Promise.all([
      import('./history-file.js'),
      import('./draft-file.js'),
    ]);
    const files = { history: new HistoryFile(this.home), draft: new DraftFile(this.home, workspace) };
    const [entries, left] = await Promise.all([files.history.read(), files.draft.claim()]);
    if (entries.length > 0) this.post({ type: 'composer', event: { type: 'history_loaded', entries } });
    if (left) this.post({ type: 'composer', event: { type: 'draft_restored', ...left } });
    return files;
  }

  private saveDraft(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.latest) return;
    const text = unsentOf(this.latest);
    this.hadDraft = this.latest.draft.text !== '';
    const pastes = pastesIn(text, this.latest.composer.pastes);
    this.savedText = text;
    this.inTurn(({ draft }) => (text === this.savedText ? draft.save({ text, pastes }) : undefined));
  }

  private inTurn(task: (files: Awaited<NonNullable<typeof this.files>>) => unknown): void {
    this.work = this.work
      .then(() => this.files?.then(task))
      .catch((error: unknown) => {
        const message = `The draft and the history cannot be saved (${messageOf(error)}); free some space, or make the Hermes home writable.`;
        if (!this.hasComplained) this.post({ type: 'request_failed', message });
        this.hasComplained = true;
      });
  }
}
