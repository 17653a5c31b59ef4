// A dialog's answer as a request, for the chat's session and for one in the list alike.
import type { Method, Params, Result } from '../../protocol/methods.js';
import type { AnswerEffect, ScreenEvent } from '../state/events.js';

type AboutPrompt = Extract<Method, `approval.${string}` | 'clarify.respond'>;
type Ask = <M extends AboutPrompt>(method: M, params: Omit<Params<M>, 'session_id'>) => Promise<Result<M>>;

export async function sendAnswer(
  ask: Ask,
  effect: AnswerEffect,
): Promise<Extract<ScreenEvent, { type: 'proposal_read' }> | undefined> {
  const about = { prompt_id: effect.promptId };
  switch (effect.type) {
    case 'read_proposal':
      return {
        ...effect,
        type: 'proposal_read',
        text: (await ask('approval.text', { ...about, ...effect.file })).text,
      };
    case 'answer_approval': {
      const { choice, reason, hunks, rest, rules } = effect;
      await ask('approval.respond', { ...about, choice, reason, hunks, rest, rules });
      return undefined;
    }
    case 'answer_with_smart':
      await ask('approval.smart', about);
      return undefined;
    case 'answer_with_edit':
      await ask('approval.edit', { ...about, command: effect.command });
      return undefined;
    case 'answer_with_text':
      await ask('approval.rewrite', { ...about, ...effect.file, text: effect.text });
      return undefined;
    case 'answer_question':
      await ask('clarify.respond', { ...about, answer: effect.answer });
      return undefined;
  }
}
