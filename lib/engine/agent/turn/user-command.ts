import type { ToolState } from '../../../protocol/shapes.js';
import { newId } from '../../store/sessions/records.js';
import { CallRun } from './call-run.js';
import type { Session } from '../session/session.js';

/** `!command`. Typing it is the approval, unless it is destructive; the floor and deny rules still hold. */
export function runUserCommand(session: Session, command: string): Promise<ToolState> {
  const itemId = newId();
  const call = { type: 'tool_call', id: itemId, name: 'terminal', input: { command } } as const;
  return session.activity.occupy(`!${command}`, async (signal) => {
    const state = await new CallRun(session, { call, itemId }, { signal, isUsersOwn: true }).execute();
    await session.checkpoints.afterTurn(signal);
    return state;
  });
}
