import type { Action } from '../../policy/action.js';
import { type CallOptions, CallRun } from './call-run.js';
import type { NumberedCall } from '../conversation.js';

const MAX_CONCURRENT_READS = 8;
const MAY_CHANGE_FOLDER = /\b(?:cd|pushd|popd)\b/;

export type StartCall = (call: NumberedCall, options: CallOptions) => CallRun;

/** Runs the calls of one reply in order, neighbouring reads side by side. Every call gets a result, whatever happens. */
export async function runCalls(startCall: StartCall, calls: NumberedCall[], signal: AbortSignal): Promise<void> {
  const stopAsking = () => {
    for (const run of runs) run.gate.close();
  };
  const replyCalls = calls.map(({ itemId }) => itemId);
  const runs: CallRun[] = calls.map((call, index) => {
    const onRestDenied = (reason: string | undefined) => {
      for (const later of runs.slice(index + 1)) later.gate.deny(reason);
    };
    return startCall(call, { signal, replyCalls, onRestDenied });
  });
  const waiting = [...runs];

  /** Queues the requests that will follow, as far as what they show cannot depend on the calls before them. */
  async function askAhead(current: Action): Promise<void> {
    const earlier = [current];
    for (const run of waiting) {
      // A call that cannot be prepared or judged yet fails, if it still must, when its turn comes.
      const { proposal } = (await run.propose().catch(() => undefined)) ?? {};
      if (!proposal || earlier.some((before) => mayAffect(before, proposal.action))) return;
      await run.gate.consider(proposal).catch(() => undefined);
      earlier.push(proposal.action);
    }
  }

  signal.addEventListener('abort', stopAsking);
  while (waiting.length > 0 && !signal.aborted) {
    const group = waiting.splice(0, nextGroupSize(waiting));
    await Promise.all(group.map((run) => run.execute(group.length === 1 ? askAhead : undefined)));
  }
  signal.removeEventListener('abort', stopAsking);
  for (const run of waiting) run.skip();
}

function nextGroupSize(waiting: CallRun[]): number {
  const firstChange = waiting.findIndex((run) => !run.readOnly);
  return Math.max(1, Math.min(firstChange === -1 ? waiting.length : firstChange, MAX_CONCURRENT_READS));
}

/** Only saves the user a second question: each call is prepared again, and compared, before it runs. */
function mayAffect(earlier: Action, later: Action): boolean {
  if (earlier.kind === 'command') {
    return later.kind !== 'command' || MAY_CHANGE_FOLDER.test(earlier.command);
  }
  return earlier.kind === 'write' && later.kind === 'write' && later.paths.some((path) => earlier.paths.includes(path));
}
