import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { tail } from '../../../base/clip.js';
import { redact } from '../../../base/secrets/redact.js';
import { sanitize } from '../../../base/sanitize.js';

const MAX_CHARACTERS = 64_000;
const SAVE_AFTER_MS = 500;

/** The end of what a server has said beside the protocol. However much that is, the disk sees two writes a second. */
export class ServerLog {
  private kept = '';
  private saving: NodeJS.Timeout | undefined;

  constructor(readonly path: string) {}

  get text(): string {
    return redact(sanitize(tail(this.kept, MAX_CHARACTERS)));
  }

  write(text: string): void {
    this.kept += text;
    if (this.kept.length > 2 * MAX_CHARACTERS) this.kept = tail(this.kept, MAX_CHARACTERS);
    this.saving ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  /** A line of our own. */
  note(text: string): void {
    this.write(`${this.kept && !this.kept.endsWith('\n') ? '\n' : ''}[hermes-tui] ${text}\n`);
  }

  save(): void {
    if (!this.saving) return;
    clearTimeout(this.saving);
    this.saving = undefined;
    try {
      makePrivateFolder(dirname(this.path));
      writeFileSync(this.path, this.text, { mode: 0o600 });
    } catch {
      // /mcp log still shows it.
    }
  }
}
