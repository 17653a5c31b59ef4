import { type EngineSource, type LinkEvent, SessionLink, type SessionTarget } from '../client/session-link.js';
import type { Payload, SessionEvent } from '../protocol/events.js';
import { describeKept } from '../protocol/kept.js';
import type { Attachment, ProcessInfo, Snapshot } from '../protocol/shapes.js';
import { ENDING_SIGNALS, EXIT, exitCodeFor } from '../protocol/conventions.js';
import { describeHeldBack } from '../protocol/held-back.js';
import { codeOf } from '../base/errors.js';
import { toInertJson } from '../base/json.js';
import { oneLine, sanitize } from '../base/sanitize.js';

/** The rest of the prompt, which had not begun to arrive when the work started, and may never. */
export interface LateInput {
  hasBegun(): boolean;
  text: Promise<string>;
}

export interface OneShotOptions {
  engines: EngineSource;
  target: SessionTarget;
  prompt: string;
  late?: LateInput;
  attachments?: Attachment[];
  /** Print every event in place of the final text. */
  json: boolean;
}

/** Answers one prompt with nobody to ask. Only the answer goes to stdout. Resolves with the exit code. */
export async function runOneShot(options: OneShotOptions): Promise<number> {
  const { engines, target, prompt, attachments, json } = options;
  let { late } = options;
  let inputId = `one-shot-${process.pid}-${Date.now()}`;
  let sessionId: string | undefined;
  let admissionId: string | undefined;
  let endedMeanwhile: Payload<'message.complete'> | undefined;
  let processes: ProcessInfo[] = [];
  let finish!: (code: number) => void;
  const finished = new Promise<number>((resolve) => (finish = resolve));

  function fail(message: string): void {
    warn(admissionId ? `${message} The prompt is saved in session ${sessionId}.` : message);
    finish(EXIT.failed);
  }

  /** An answer that was given without the late input is no answer, so that input gets the last turn. */
  async function followUp(text: string): Promise<void> {
    late = undefined;
    if (!text) return endedMeanwhile && onTurnEnd(endedMeanwhile);
    inputId += '-late';
    admissionId = undefined;
    await link.submit(`[The rest of my request came late. Answer it again, whole, with this:]\n\n${text}`, inputId);
  }

  function onTurnEnd(end: Payload<'message.complete'>): void {
    const { outcome, text, error, held_back = [] } = end;
    if (outcome === 'completed' && late?.hasBegun()) return void (endedMeanwhile = end);
    for (const work of held_back) warn(describeHeldBack(work));
    const unlessHeldBack = (code: number) => (held_back.length > 0 ? EXIT.heldBack : code);
    if (outcome === 'failed') return fail(error ?? 'The turn failed.');
    if (outcome === 'interrupted') return finish(EXIT.interrupted);
    if (!text.trim()) {
      warn('The model gave no reply.');
      return finish(unlessHeldBack(EXIT.empty));
    }
    // Success waits for the write, which also follows every event that was printed.
    process.stdout.write(json ? '' : `${sanitize(text).trimEnd()}\n`, (error) => {
      if (!error) finish(unlessHeldBack(EXIT.success));
    });
  }

  function onOutputError(error: Error): void {
    // The reader has gone, as after `| head`.
    if (codeOf(error) === 'EPIPE') return finish(exitCodeFor('SIGPIPE'));
    fail(`Cannot write the output (${codeOf(error) ?? error.message}); check where it is redirected.`);
  }

  function onEvent(event: SessionEvent): void {
    if (json) process.stdout.write(`${toInertJson(event)}\n`);
    else if (event.type === 'notice' && event.payload.level === 'warning') warn(event.payload.text);
    if (event.type === 'session.info') processes = event.payload.info.processes;
    if (event.type === 'message.start' && event.payload.input_id === inputId) admissionId = event.payload.admission_id;
    if (event.type === 'message.complete' && event.payload.admission_id === admissionId) onTurnEnd(event.payload);
    if (
      event.type === 'prompt.returned' &&
      !admissionId &&
      event.payload.inputs.some((input) => input.input_id === inputId)
    ) {
      fail('A message queued earlier in this session failed, so the prompt was not sent; try again.');
    }
  }

  function onSnapshot(snapshot: Snapshot): void {
    if (sessionId) return fail('The output was not read fast enough, and events were lost.');
    sessionId = snapshot.session_id;
    if (snapshot.info.demo) warn('This is the demo: a scripted model in a temporary project.');
  }

  const link = new SessionLink(engines, target, (update: LinkEvent) => {
    if (update.type === 'event') onEvent(update.event);
    else if (update.type === 'snapshot') onSnapshot(update.snapshot);
    else {
      fail(update.type === 'failed' ? update.message : 'The engine stopped unexpectedly.');
      void link.close();
    }
  });
  for (const signal of ENDING_SIGNALS) process.on(signal, () => finish(exitCodeFor(signal)));
  process.stdout.once('error', onOutputError).on('error', () => {});
  // A warning that cannot be shown is no reason to drop the turn.
  process.stderr.on('error', () => {});
  link
    .submit(prompt, inputId, { attachments })
    .then(() => late?.text.then(followUp))
    .catch((error: Error) => {
      // A link that failed has said why already.
      if (!link.isClosed) fail(error.message);
    });

  const code = await finished;
  for (const { command, kept } of processes) if (kept) warn(describeKept(command, kept));
  await link.close();
  return code;
}

function warn(message: string): void {
  process.stderr.write(`hermes-tui: ${oneLine(message)}\n`);
}
