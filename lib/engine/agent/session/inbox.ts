import { isDeepStrictEqual } from 'node:util';
import { RequestError } from '../../../protocol/errors.js';
import type { Input, Receipt, TurnOutcome } from '../../../protocol/shapes.js';
import type { Entry, EntryOf, StoredAttachment } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';

const MAX_QUEUED = 100;

/** Starts the id of an input that the program wrote by itself, which is never handed to the user as their draft. */
export const INJECTED = 'injected-';

export const isUsers = ({ input_id }: Input) => !input_id.startsWith(INJECTED);

interface Admission {
  input: Input;
  attachments: StoredAttachment[] | undefined;
  receipt: Receipt;
}

/** The inputs of a session, from acceptance to the end of their turn. Each runs at most once, across restarts too. */
export class Inbox {
  /** How many turns have started. */
  generation = 0;
  queued: Input[] = [];
  /** Handed back to the user unanswered, with nothing submitted since. */
  unsent: Input[] = [];
  private readonly byAdmissionId = new Map<string, Admission>();
  private readonly byInputId = new Map<string, Admission>();

  constructor(private readonly log: SessionLog) {
    for (const entry of log.entries) this.apply(entry);
  }

  /** Returns the admission's id. A repeated `inputId` is the same admission. */
  admit(input: Parameters<SessionLog['admit']>[0]): string {
    const known = this.byInputId.get(input.input_id);
    if (known?.input.text === input.text && isDeepStrictEqual(known.attachments, input.attachments))
      return known.input.admission_id;
    if (known) throw new RequestError('admission_conflict', 'That input_id was used for other text.', 'input_id');
    if (this.queued.length >= MAX_QUEUED) {
      throw new RequestError('session_busy', `${MAX_QUEUED} messages are already queued; wait, or interrupt the turn.`);
    }
    const entry = this.log.admit(input);
    this.apply(entry);
    return entry.id;
  }

  input(admissionId: string): Input | undefined {
    return this.byAdmissionId.get(admissionId)?.input;
  }

  receipt(admissionId: string): Receipt {
    const admission = this.byAdmissionId.get(admissionId);
    if (!admission) throw new RequestError('not_found', 'No such admission.', 'admission_id');
    return { ...admission.receipt };
  }

  /** Returns the id of the user's message. */
  start({ admission_id, text, display }: Input): string {
    const { attachments } = this.byAdmissionId.get(admission_id) ?? {};
    const entry = this.log.append({ type: 'user', admission_id, text, display, attachments });
    this.apply(entry);
    return entry.id;
  }

  /** Makes a queued input part of the turn under way. Returns the id of its message. */
  steer({ admission_id, text }: Input): string {
    const entry = this.log.append({ type: 'steer', admission_id, text });
    this.apply(entry);
    return entry.id;
  }

  requeue(inputs: Input[]): void {
    this.apply(
      this.log.append({ type: 'requeued', inputs: inputs.map(({ admission_id, text }) => ({ admission_id, text })) }),
    );
  }

  finish(admission_id: string, outcome: TurnOutcome): void {
    this.apply(this.log.append({ type: 'turn_end', admission_id, outcome }));
  }

  handBack(inputs: Input[]): void {
    this.apply(this.log.append({ type: 'returned', admission_ids: inputs.map((input) => input.admission_id) }));
  }

  private apply(entry: Entry): void {
    switch (entry.type) {
      case 'input':
        return this.add(entry);
      case 'steer':
        return this.advance(entry.admission_id, { status: 'terminal', outcome: 'completed' });
      case 'requeued': {
        const before = new Map(this.queued.map((input) => [input.admission_id, input]));
        const kept = entry.inputs.flatMap(({ admission_id, text }) => {
          const input = before.get(admission_id);
          before.delete(admission_id);
          return input ? [input.text === text ? input : { ...input, text, display: undefined }] : [];
        });
        for (const id of before.keys()) this.advance(id, { status: 'terminal', outcome: 'cancelled' });
        this.queued = kept;
        return;
      }
      case 'user':
        return this.advance(entry.admission_id, { status: 'started', execution_generation: ++this.generation });
      case 'turn_end':
        return this.advance(entry.admission_id, { status: 'terminal', outcome: entry.outcome });
      case 'returned':
        for (const id of entry.admission_ids) {
          const admission = this.byAdmissionId.get(id);
          // One whose turn is over was undone, and goes back to the composer only at that moment.
          if (!admission || admission.receipt.status === 'terminal') continue;
          if (isUsers(admission.input)) this.unsent.push(admission.input);
          if (admission.receipt.status === 'queued') this.advance(id, { status: 'terminal', outcome: 'cancelled' });
        }
        break;
      default:
    }
  }

  private add({ id: admission_id, input_id, text, display, attachments }: EntryOf<'input'>): void {
    const labels = attachments?.map(({ kind, name }, index) => ({ ref: `${admission_id}/${index}`, kind, name }));
    const input: Input = { admission_id, input_id, text, display, attachments: labels };
    const sequence = this.byAdmissionId.size + 1;
    const admission: Admission = {
      input,
      attachments,
      receipt: { admission_id, sequence, status: 'queued', outcome: null, execution_generation: this.generation },
    };
    this.byAdmissionId.set(admission_id, admission);
    this.byInputId.set(input_id, admission);
    this.queued = [...this.queued, input];
    this.unsent = [];
  }

  private advance(admissionId: string, progress: Partial<Receipt>): void {
    const admission = this.byAdmissionId.get(admissionId);
    if (admission) Object.assign(admission.receipt, progress);
    this.queued = this.queued.filter((input) => input.admission_id !== admissionId);
  }
}
