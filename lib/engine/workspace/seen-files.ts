// What a conversation knows of files. It is read from the entries, so it outlasts a resume and goes back with an undo.
// A subagent has entries of its own: it has read nothing of what its parent has, and the parent nothing that it wrote.
import { digest } from '../../base/digest.js';
import type { Entry, SeenFile } from '../store/sessions/records.js';

export const VERSION_LENGTH = 20;

/** The version is known, but none of its lines for certain. */
export const NO_LINES = { from: 0, to: 0 };

export const versionOf = (bytes: Buffer) => digest(bytes, VERSION_LENGTH);

/** How much of a file's present content the model has seen. `too_late`: only after it made the present call. */
export type Knowledge = 'whole' | 'part' | 'too_late' | 'outdated' | 'none';

const WHY_NOT: Record<Exclude<Knowledge, 'whole'>, string> = {
  none: 'exists, and you have not read it. Read it first',
  outdated: 'has changed since you last read or wrote it. Read it again, and keep what is new in it',
  too_late: 'was read in the same reply as this call, which was written without it. Look at what was read first',
  part: 'holds more than you were shown, which would be lost. Read its other pages first; a line that is cut cannot be read whole',
};

/** For the model. */
export function describeUnseen(path: string, knowledge: Exclude<Knowledge, 'whole'>): string {
  return `Nothing was changed: ${path} ${WHY_NOT[knowledge]}. To change only a part, use patch with old_string.`;
}

export class SeenFiles {
  constructor(private readonly conversation: { readonly branch: readonly Entry[] }) {}

  /** By its real path. Undefined if it was never read, or has been deleted. */
  latest(path: string): SeenFile | undefined {
    const seen = this.history(path).at(-1)?.seen;
    return seen?.version === undefined ? undefined : seen;
  }

  knowledgeOf(path: string, bytes: Buffer): Knowledge {
    if (bytes.length === 0) return 'whole';
    const history = this.history(path);
    if (history.length === 0) return 'none';
    const version = versionOf(bytes);
    // An older read of these very bytes does not count: the model goes by its latest, and the user may have gone back.
    const since = (some: typeof history) => some.slice(some.findLastIndex(({ seen }) => seen.version !== version) + 1);
    const inTime = since(history.filter(({ isInTime }) => isInTime));
    if (coversAll(inTime.map(({ seen }) => seen))) return 'whole';
    if (inTime.length > 0) return 'part';
    return since(history).length > 0 ? 'too_late' : 'outdated';
  }

  /** Every result and attached file that the model was given. */
  *shown(): Generator<{ text: string; tool?: string }> {
    for (const entry of this.conversation.branch) {
      if (entry.type === 'tool_result') yield { text: entry.text, tool: entry.item.name };
      if (entry.type === 'user') for (const one of entry.attachments ?? []) if (one.kind === 'file') yield one;
    }
  }

  private history(path: string): { seen: SeenFile; isInTime: boolean }[] {
    const { branch } = this.conversation;
    const lastReply = branch.findLastIndex(({ type }) => type === 'assistant');
    const history = [];
    for (const [position, entry] of branch.entries()) {
      for (const seen of seenIn(entry) ?? [])
        if (seen.path === path) history.push({ seen, isInTime: position < lastReply || seen.is_written === true });
    }
    return history;
  }
}

function seenIn(entry: Entry): SeenFile[] | undefined {
  if (entry.type === 'tool_result') return entry.seen_files;
  if (entry.type !== 'user') return undefined;
  return entry.attachments?.flatMap((one) => (one.kind === 'file' && one.seen) || []);
}

function coversAll(reads: SeenFile[]): boolean {
  let covered = 0;
  for (const { from, to } of reads.map(({ lines }) => lines ?? { from: 1, to: null }).sort((a, b) => a.from - b.from)) {
    if (from > covered + 1) return false;
    if (to === null) return true;
    covered = Math.max(covered, to);
  }
  return false;
}
