import { combine, contextNote } from '../hooks.js';
import type { SessionScope } from '../session/scope.js';
import type { TurnEnd } from '../conversation.js';

export async function hookTurnStart(
  session: SessionScope,
  user_message: string,
  is_first_turn: boolean,
  signal: AbortSignal,
): Promise<void> {
  const model = session.model.id;
  const { context } = combine([
    is_first_turn ? await session.hook({ name: 'on_session_start', extra: { model } }, signal) : undefined,
    await session.hook({ name: 'pre_llm_call', extra: { model, user_message, is_first_turn } }, signal),
  ]);
  if (context) session.log.append({ type: 'note', text: contextNote(context) });
}

/** As in Hermes, `on_session_end` follows every turn; the session's close is `on_session_finalize`. */
export async function hookTurnEnd(
  session: SessionScope,
  user_message: string,
  { outcome, text }: TurnEnd,
  signal: AbortSignal,
): Promise<void> {
  const model = session.model.id;
  const completed = outcome === 'completed';
  if (completed)
    await session.hook({ name: 'post_llm_call', extra: { model, user_message, assistant_response: text } }, signal);
  await session.hook(
    { name: 'on_session_end', extra: { model, completed, interrupted: outcome === 'interrupted' } },
    signal,
  );
}
