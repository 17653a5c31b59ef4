import { badArguments } from '../../../protocol/errors.js';
import type { CommandHandler } from '../../commands/command.js';
import { findPreset } from './advice.js';

export const moa: CommandHandler<'moa', string> = ({ session, args: { prompt } }, mark) => {
  const preset = findPreset(session.services.config);
  const usage = 'Usage: /moa PROMPT. Several models advise, and one acts on their advice, for one turn.';
  if ('problem' in preset) {
    if (prompt) throw badArguments(preset.problem);
    return `${usage}\n${preset.problem}`;
  }
  if (prompt) return { type: 'send', message: prompt + mark, display: `/moa ${prompt}` };
  const { model } = session;
  const advisers = preset.reference_models.map((spec) => model.named(spec).id).join(', ');
  const actor = preset.aggregator ? model.named(preset.aggregator) : model;
  return `${usage}\nPreset ${preset.name}: advice from ${advisers}; ${actor.id} acts.`;
};
