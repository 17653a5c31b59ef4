import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { Config } from '../../../config/config.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine, reveal } from '../../../base/sanitize.js';
import { clipEnd } from '../../../base/clip.js';
import { redact } from '../../../base/secrets/redact.js';
import { checkoutAbove } from '../../../protocol/conventions.js';
import type { Notify } from '../../agent/feed.js';
import { type MemoryOperation, MemoryWrite, StagedWrites } from '../../store/staged-writes.js';
import type { KeepFiles } from '../../agent/toolbox/keep-files.js';
import type { ToolResult } from '../../agent/toolbox/tool.js';
import { MemoryFile, MemoryRefusal, type MemoryTarget, SEPARATOR, sizeOf } from './file.js';
import { findInjection } from './threats.js';

const HAS_ORIGIN = /\[project: [^\n]+\]\s*$/;
// A file that someone else filled past its cap is still shown, up to this many times the cap.
const SHOWN_CAPS = 4;
const QUOTED_LENGTH = 200;
const TARGETS = {
  memory: { title: 'Your notes', enabled: 'memory.memory_enabled', cap: 'memory.memory_char_limit' },
  user: { title: 'About the user', enabled: 'memory.user_profile_enabled', cap: 'memory.user_char_limit' },
} as const;

/** The two files of the memory, as the settings have them. */
export class Memory {
  constructor(
    private readonly config: Config,
    private readonly notify: Notify,
    private readonly projectRoot: string,
  ) {}

  /** Every project reads the same notes, so each says where it was learnt. A repository's worktrees are one project. */
  withOrigin(write: MemoryWrite): MemoryWrite {
    if (write.target !== 'memory' || this.projectRoot === homedir()) return write;
    const origin = ` [project: ${oneLine(basename(checkoutAbove(this.projectRoot)))}]`;
    const operations = write.operations.map((operation) =>
      operation.action === 'remove' || !operation.content.trim() || HAS_ORIGIN.test(operation.content)
        ? operation
        : { ...operation, content: operation.content.trim() + origin },
    );
    return { ...write, operations };
  }

  get enabledTargets(): MemoryTarget[] {
    return MemoryWrite.shape.target.options.filter((each) => this.config.settings[TARGETS[each].enabled]);
  }

  get staged(): StagedWrites {
    return new StagedWrites(this.config.home, (message) => this.notify('warning', message));
  }

  /** What was saved before, for the system prompt. */
  async snapshot(): Promise<string> {
    const parts: string[] = [];
    for (const which of this.enabledTargets) {
      const file = this.fileOf(which);
      const entries = await file
        .read((text) => this.notify('warning', text))
        .catch((error: unknown) => {
          this.notify('warning', `${messageOf(error)} This session goes without it.`);
          return [];
        });
      if (entries.length === 0) continue;
      const threats = entries.map(findInjection);
      const first = threats.findIndex(Boolean);
      if (first >= 0) {
        const entry = `Entry ${first + 1} of ${file.path} is kept from the model, because it ${threats[first]}`;
        this.notify(
          'warning',
          `${entry}: ${reveal(clipEnd(redact(entries[first] ?? ''), QUOTED_LENGTH)).replaceAll('\n', ' ')}`,
        );
      }
      parts.push(`${TARGETS[which].title} (${fullness(entries, file)}):\n<memory>\n${shown(entries, file)}\n</memory>`);
    }
    return parts.join('\n\n');
  }

  writable(which: MemoryTarget): MemoryFile {
    const { enabled } = TARGETS[which];
    if (!this.config.settings[enabled]) throw new Error(`Nothing was saved: the user has switched ${enabled} off.`);
    return this.fileOf(which);
  }

  /** Refuses at once what could not be saved as things stand. */
  async stage(write: MemoryWrite, auto: boolean): Promise<string> {
    await this.writable(write.target).preview(write.operations);
    return this.staged.add({ queue: 'memory', write }, auto);
  }

  /** Whether saving it would take something away at once. */
  forgets({ operations }: MemoryWrite): boolean {
    return !this.config.settings['memory.write_approval'] && operations.some(({ action }) => action !== 'add');
  }

  async save(write: MemoryWrite, keep: KeepFiles): Promise<ToolResult> {
    const file = this.writable(write.target);
    try {
      if (this.config.settings['memory.write_approval']) return { text: await this.stage(write, false) };
      const { before, after } = await file.apply(write.operations, keep);
      const lines = [
        ...before.filter((entry) => !after.includes(entry)).map((entry) => `- ${entry}`),
        ...after.filter((entry) => !before.includes(entry)).map((entry) => `+ ${entry}`),
      ];
      const outcome = `${lines.length > 0 ? 'Saved' : 'It was already so'} (${fullness(after, file)}).`;
      return { text: outcome, display: redact([...lines, outcome].join('\n')) };
    } catch (error) {
      if (!(error instanceof MemoryRefusal)) throw error;
      const display = `Nothing was saved. ${error.message}`;
      const current = error.entries?.length ? `\nThe entries now:\n${shown(error.entries, file)}` : '';
      return { text: display + current, display, isError: true };
    }
  }

  private fileOf(which: MemoryTarget): MemoryFile {
    return new MemoryFile(this.config.home, which, this.config.settings[TARGETS[which].cap]);
  }
}

const fullness = (entries: string[], { cap }: MemoryFile) => `${sizeOf(entries)} of ${cap} characters`;

/** Others write these files too, so what reaches the model is checked again. */
function shown(entries: string[], { cap }: MemoryFile): string {
  const safe = entries.map((entry) => (findInjection(entry) ? '[An entry that looks unsafe is left out.]' : entry));
  return clipEnd(redact(safe.join(SEPARATOR)), cap * SHOWN_CAPS);
}

export function describeMemoryWrite({ target: which, operations }: MemoryWrite): string {
  return operations.map((operation) => `${which}: ${inWords(operation)}`).join('\n');
}

function inWords(operation: MemoryOperation): string {
  if (operation.action === 'add') return `add "${operation.content}"`;
  const replacement = operation.action === 'replace' ? ` by "${operation.content}"` : '';
  return `${operation.action} the entry with "${operation.old_text}"${replacement}`;
}
