import { contextNote } from '../hooks.js';
import type { Conversation } from './subagent.js';

const MOST_HOLDS = 8;

/** For one turn: whether it goes on although the model is done, for news or because a hook sends the model back. */
export function goesOn({ log, hook, notify, hasMoreToDo }: Conversation) {
  let holds = 0;
  return async (signal: AbortSignal, reply: string): Promise<boolean> => {
    if (await hasMoreToDo(signal)) return true;
    const { block, halt } = await hook({ name: 'before_stop', extra: { reply, is_held: holds > 0 } }, signal);
    if (signal.aborted) return false;
    if (halt) notify('info', halt);
    if (halt || !block) return false;
    if (++holds > MOST_HOLDS) {
      notify('warning', `A hook has sent the model back ${MOST_HOLDS} times, so the turn ends here. ${block}`);
      return false;
    }
    notify('info', `The model is sent back. ${block}`);
    log.append({ type: 'note', text: contextNote(`You are not done yet. ${block}`) });
    return true;
  };
}
