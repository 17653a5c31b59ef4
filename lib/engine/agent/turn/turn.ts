import { RequestError } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { ModelError } from '../../models/model.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { runCalls, type StartCall } from './call-batch.js';
import { callsOf, type TurnEnd } from '../conversation.js';
import { CapReached } from '../model/meter.js';
import { noteChangeOfDay } from '../context/notes.js';
import type { StoredReply } from './reply-stream.js';
import type { Services } from '../services.js';
import type { Notify } from '../feed.js';
import type { Guardrails } from './guardrails.js';
import { TurnRequests } from './turn-requests.js';

const MAX_CONTINUATIONS = 3;
const CONTINUE_NOTE =
  '[Your reply hit the output limit. A tool call that it cut off did not run. Go on from there, in smaller pieces.]';
const MAX_EMPTY_REPLIES = 2;
const EMPTY_NOTE = '[Your reply was empty. Go on with the work, or give your answer.]';

interface TurnParts {
  log: SessionLog;
  notify: Notify;
  requests: TurnRequests;
  startCall: StartCall;
  guardrails: Guardrails;
  /** It is stopped only once it has said how far it got. */
  mustReport: boolean;
  /** Called when the model is done. True if it has been told something that it must still answer. */
  hasMoreToDo: (signal: AbortSignal, reply: string) => Promise<boolean>;
  /** The most rounds of tool calls, with 0 for no limit, and the setting that says so. */
  limit: () => { rounds: number; setting: string };
}

/** Asks the model and runs its calls until it has no more. */
export async function converse(parts: TurnParts, signal: AbortSignal): Promise<TurnEnd> {
  const { log, notify, requests, guardrails, limit } = parts;
  const startCall: StartCall = (call, options) => parts.startCall(call, { ...options, guardrails });
  noteChangeOfDay(log);
  let text = '';
  let continuations = 0;
  let emptyReplies = 0;

  for (let rounds = 0; ;) {
    signal.throwIfAborted();
    const reply = await requests.next();
    const calls = callsOf(reply.entry);
    text = (continuations > 0 ? text : '') + textOf(reply);

    const reason = failureOf(reply, calls.length > 0);
    await runCalls(startCall, calls, reason ? AbortSignal.abort() : signal);
    if (reply.stopReason === 'context_full' && (await requests.makeRoomToGoOn())) {
      continuations++;
      continue;
    }
    if (reason) return { outcome: 'failed', text, reason, refused: reply.stopReason === 'refusal' };

    const isUnfinished = reply.stopReason === 'max_tokens' || reply.stopReason === 'pause';
    if (calls.length > 0) emptyReplies = 0;
    if (calls.length === 0 && !isUnfinished) {
      continuations = 0;
      if (!text.trim() && emptyReplies++ < MAX_EMPTY_REPLIES) {
        log.append({ type: 'note', text: EMPTY_NOTE });
        continue;
      }
      if (await parts.hasMoreToDo(signal, text)) continue;
      signal.throwIfAborted();
      return {
        outcome: 'completed',
        text,
        reason: text.trim() ? undefined : 'The model ended its turn without a reply.',
      };
    }
    signal.throwIfAborted();
    continuations = calls.length > 0 ? 0 : continuations + 1;
    if (continuations > MAX_CONTINUATIONS) {
      return {
        outcome: 'failed',
        text,
        reason: 'The reply kept stopping unfinished; ask for a smaller piece of work.',
      };
    }
    if (reply.stopReason === 'max_tokens') {
      notify('warning', "The reply hit the model's output limit; asking it to go on.");
      log.append({ type: 'note', text: CONTINUE_NOTE });
    }
    const { rounds: mostRounds, setting } = limit();
    const isSpent = calls.length > 0 && ++rounds >= (mostRounds || Infinity);
    const stop = isSpent ? `Stopped after ${countOf(rounds, 'round')} of tool calls (${setting})` : guardrails.stop;
    if (!stop) continue;
    if (!parts.mustReport) return { outcome: 'failed', text, reason: `${stop}; send a message to go on.` };
    return { outcome: 'failed', text: (await lastReport(parts, stop)) || text, reason: `${stop}.` };
  }
}

async function lastReport({ log, requests, startCall }: TurnParts, stop: string): Promise<string> {
  log.append({
    type: 'note',
    text: `[${stop}. No more calls will run. Report now what you found, did and left undone.]`,
  });
  const reply = await requests.next();
  await runCalls(startCall, callsOf(reply.entry), AbortSignal.abort());
  return textOf(reply).trim();
}

/** A hook keeps the user's message from the model. */
export class MessageRefused extends Error {}

/** How a turn ends that has thrown. What nobody foresaw is logged. */
export function failedBy(error: unknown, { debugLog, config }: Services, sessionId: string): TurnEnd {
  if (error instanceof CapReached) return { outcome: 'failed', text: '', reason: error.message, isAtCap: true };
  if (error instanceof MessageRefused) return { outcome: 'failed', text: '', reason: error.message, refused: true };
  debugLog(`Turn failed in ${sessionId}`, error);
  const isExplained = error instanceof ModelError || error instanceof RequestError;
  const reason = oneLine(redact(messageOf(error))) + (isExplained ? '' : ` (details in ${config.home.log})`);
  const refused = error instanceof ModelError && error.kind === 'too_long';
  return {
    outcome: 'failed',
    text: '',
    reason,
    refused,
    lacksKey: error instanceof ModelError && error.kind === 'auth',
  };
}

function textOf({ content }: StoredReply): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n');
}

/** The calls of a reply that ended this way are not trusted to be what the model meant. */
function failureOf(reply: StoredReply, hasCalls: boolean): string | undefined {
  switch (reply.stopReason) {
    case 'refusal':
      return `The model declined to answer${reply.explanation ? ` (${oneLine(reply.explanation)})` : ''}; reword the request.`;
    case 'context_full':
      return "The conversation has filled the model's context window; try /compress, or start afresh with /new.";
    case 'other':
      return `The model stopped early (${reply.providerReason})${hasCalls ? ', so its calls did not run' : ''}; try again.`;
    default:
      return undefined;
  }
}
