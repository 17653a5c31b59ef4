// One checkpoint on disk: a header, then its steps, a line each. A later line of the same number replaces the earlier.
import { appendFileSync, closeSync, constants, openSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { jsonIn } from '../../../base/json.js';
import { tryLock } from '../../../base/native-files.js';
import { Hash, Version } from './tree.js';

const Header = z.object({
  id: z.string(),
  at: z.number(),
  session: z.string(),
  label: z.string(),
  /** It is the work of /undo or /rollback. */
  isUndo: z.boolean().optional(),
  /** The id of the one that /redo took back. */
  redoes: z.string().optional(),
});
export type Header = z.infer<typeof Header>;

const timed = { n: z.number(), at: z.number(), end: z.number().optional() };

/** Written before the file is, by whoever knows exactly what it replaces. */
const Edit = z.object({
  ...timed,
  kind: z.literal('edit'),
  path: z.string(),
  from: Version.optional(),
  to: Version.optional(),
  movedFrom: z.string().optional(),
  separator: z.string().optional(),
  /** It was found between two snapshots of a far side: while a command ran, or none, or the file came from elsewhere. */
  observed: z.enum(['command', 'loose', 'arrival']).optional(),
});
export type Edit = z.infer<typeof Edit>;

/** The time for which something ran that may have changed anything. `at` and `end` include the two scans. */
const Span = z.object({
  ...timed,
  kind: z.literal('span'),
  before: Hash,
  after: Hash.optional(),
  ranFrom: z.number(),
  /** `ranFrom` by the clock that stamps files, which lags. */
  stampedFrom: z.number().optional(),
  ranTo: z.number().optional(),
  /** It went on unwatched, as after a crash, so it may hold anybody's changes. */
  isLoose: z.boolean().optional(),
  /** It is loose only because its end was missed: a command was running. */
  isCutShort: z.boolean().optional(),
});
export type Span = z.infer<typeof Span>;

const Step = z.discriminatedUnion('kind', [
  Edit,
  Span,
  z.object({ ...timed, kind: z.literal('move'), from: z.string(), to: z.string(), inode: z.number().optional() }),
  /** The whole workspace near the checkpoint's start. */
  z.object({ ...timed, kind: z.literal('base'), tree: Hash }),
  /** Something was changed and not recorded: these files, or unknown ones. */
  z.object({ ...timed, kind: z.literal('gap'), names: z.array(z.string()).optional() }),
  /** The step changed nothing after all. */
  z.object({ ...timed, kind: z.literal('void') }),
]);
export type Step = z.infer<typeof Step>;

export interface Checkpoint extends Header {
  steps: Step[];
}

export const spansOf = ({ steps }: Checkpoint) => steps.filter((step) => step.kind === 'span');
export const cutShort = (span: Span): Span => ({
  ...span,
  isLoose: true,
  isCutShort: span.isCutShort ?? !span.isLoose,
});
export const hasChanges = ({ steps }: Checkpoint) => steps.some(({ kind }) => kind !== 'base' && kind !== 'gap');

/** A span begins and ends with a scan, so two that only touch saw nothing of each other. */
export function overlap(a: Step, b: Step): boolean {
  const shared = Math.min(a.end ?? Infinity, b.end ?? Infinity) - Math.max(a.at, b.at);
  return a.kind === 'span' && b.kind === 'span' ? shared > 0.5 : shared >= 0;
}

/** A line that a crash or a full disk cut short is passed over. */
export function readJournal(path: string): Checkpoint | undefined {
  const [first, ...lines] = readFileSync(path, 'utf8').split('\n').filter(Boolean).map(jsonIn);
  const steps = new Map(lines.flatMap((line) => Step.safeParse(line).data ?? []).map((step) => [step.n, step]));
  const header = Header.safeParse(first).data;
  return header && { ...header, steps: [...steps.values()].filter(({ kind }) => kind !== 'void') };
}

/** Whoever writes a journal holds the kernel's lock on it, which is how others tell that it is still going on. */
export class Journal {
  private constructor(private descriptor: number | undefined) {}

  static create(path: string, header: Header): Journal {
    const descriptor = openSync(path, 'a', 0o600);
    tryLock(descriptor, 'exclusive');
    const journal = new Journal(descriptor);
    try {
      journal.write(header);
    } catch (error) {
      journal.close();
      throw error;
    }
    return journal;
  }

  /** Undefined while its writer lives, or if it has gone. */
  static takeOver(path: string): Journal | undefined {
    let descriptor: number;
    try {
      descriptor = openSync(path, constants.O_WRONLY | constants.O_APPEND);
    } catch {
      return undefined;
    }
    if (tryLock(descriptor, 'exclusive') !== 'busy') return new Journal(descriptor);
    closeSync(descriptor);
    return undefined;
  }

  write(...records: (Header | Step)[]): void {
    if (this.descriptor === undefined) throw new Error('the checkpoint is closed');
    appendFileSync(this.descriptor, `\n${records.map((record) => JSON.stringify(record)).join('\n')}\n`);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
