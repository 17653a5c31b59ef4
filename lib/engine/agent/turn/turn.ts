import { RequestError } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { type Model, ModelError } from '../../models/model.js';
import { runCalls } from './call-batch.js';
import { callsOf, type TurnEnd } from '../conversation.js';
import { CapReached } from '../model/meter.js';
import { noteChangeOfDay } from '../context/notes.js';
import type { StoredReply } from './reply-stream.js';
import type { SessionScope } from '../session/scope.js';
import { TurnRequests } from './turn-requests.js';

const MAX_CONTINUATIONS = 3;
const CONTINUE_NOTE =
  '[Your reply hit the output limit. A tool call that it cut off did not run. Go on from there, in smaller pieces.]';

/** Asks the model and runs its calls until it has no more. Never rejects. */
export async function runTurn(
  session: SessionScope,
  model: Model,
  signal: AbortSignal,
  prepare?: () => Promise<unknown>,
): Promise<TurnEnd> {
  try {
    await session.refreshConfig();
    await prepare?.();
    return await converse(session, model, signal);
  } catch (error) {
    if (signal.aborted) return { outcome: 'interrupted', text: '' };
    if (error instanceof CapReached) return { outcome: 'failed', text: '', reason: error.message };
    const { debugLog, config } = session.services;
    debugLog(`Turn failed in ${session.log.header.id}`, error);
    const isExplained = error instanceof ModelError || error instanceof RequestError;
    const reason = oneLine(redact(messageOf(error))) + (isExplained ? '' : ` (details in ${config.home.log})`);
    const refused = error instanceof ModelError && error.kind === 'too_long';
    return { outcome: 'failed', text: '', reason, refused };
  }
}

async function converse(session: SessionScope, model: Model, signal: AbortSignal): Promise<TurnEnd> {
  const { log } = session;
  const requests = new TurnRequests(session, model, signal);
  noteChangeOfDay(log);
  const limit = session.lineage.length > 0 ? 'delegation.max_iterations' : 'agent.max_turns';
  let text = '';
  let continuations = 0;

  for (let rounds = 0; ;) {
    signal.throwIfAborted();
    const reply = await requests.next();
    const calls = callsOf(reply.entry);
    text = (continuations > 0 ? text : '') + textOf(reply);

    const reason = failureOf(reply, calls.length > 0);
    const { expired } = await runCalls(session, calls, reason ? AbortSignal.abort() : signal);
    if (reply.stopReason === 'context_full' && (await requests.makeRoomToGoOn())) {
      continuations++;
      continue;
    }
    if (reason) return { outcome: 'failed', text, reason, refused: reply.stopReason === 'refusal' };
    if (expired)
      return {
        outcome: 'interrupted',
        text,
        reason: 'The approval request expired, so the call did not run.',
        hasExpired: true,
      };

    const isUnfinished = reply.stopReason === 'max_tokens' || reply.stopReason === 'pause';
    if (calls.length === 0 && !isUnfinished) {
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
      session.notify('warning', "The reply hit the model's output limit; asking it to go on.");
      log.append({ type: 'note', text: CONTINUE_NOTE });
    }
    const mostRounds = limit === 'agent.max_turns' ? session.model.maxRounds : session.services.config.settings[limit];
    if (calls.length > 0 && ++rounds >= (mostRounds || Infinity)) {
      return {
        outcome: 'failed',
        text,
        reason: `Stopped after ${countOf(rounds, 'round')} of tool calls (${limit}); send a message to go on.`,
      };
    }
  }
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
