import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import { REASONING_LEVELS, type ServiceTier } from '../../protocol/conventions.js';
import type { Session } from '../agent/session/session.js';
import { hasFastTier, levelFor } from '../models/abilities.js';
import type { CommandHandler } from './command.js';

const TIER_WORDS: Record<ServiceTier, string> = {
  normal: 'off',
  fast: 'on, at a higher price',
  ultrafast: 'on, at a higher price; there is no tier above it',
  auto: 'on for the first 60 s of each turn, at a higher price',
  cold: "on for the first 60 s of the session's first turn, at a higher price",
};

export const reasoning: CommandHandler<'reasoning'> = async ({ session, args }) => {
  const { config } = session.services;
  const level = args.verb === '' ? args.level : undefined;
  const isGlobal = args.global;
  if (args.verb === '' && !level) return `${describeLevel(session)} Levels: ${REASONING_LEVELS.join(', ')}.`;
  if (args.verb === 'show' || args.verb === 'hide') {
    const shows = args.verb === 'show';
    await saveSetting(config, 'display.show_reasoning', shows);
    session.publishState();
    return `Reasoning is ${shows ? 'shown' : 'hidden'}.`;
  }
  if (args.verb === 'full' || args.verb === 'clamp') {
    await saveSetting(config, 'display.reasoning_full', args.verb === 'full');
    if (!config.settings['display.show_reasoning']) await saveSetting(config, 'display.show_reasoning', true);
    session.publishState();
    return `Reasoning is shown ${args.verb === 'full' ? 'in full' : 'up to its tenth line'}.`;
  }
  if (args.verb === 'reset' && isGlobal)
    throw badArguments("/reasoning reset drops only this session's level; leave out --global.");
  if (isGlobal) await saveSetting(config, 'agent.reasoning_effort', level);
  session.model.choices.tune({ reasoning: level });
  session.publishState();
  const when = session.state.running ? ' It applies from the next turn.' : '';
  return `${describeLevel(session)}${isGlobal ? ' Saved for new sessions.' : ''}${when}`;
};

export const fast: CommandHandler<'fast'> = async ({ session, args: { tier = 'status', global: isGlobal } }) => {
  const { model } = session;
  const lacks = hasFastTier(model.route) ? undefined : `${model.id} (${model.route.provider}) has no fast tier`;
  if (tier === 'status') return lacks ? `${lacks}.` : `The fast tier is ${TIER_WORDS[model.tier]}.`;
  if (lacks && tier !== 'normal') return `${lacks}, so nothing has changed.`;
  if (isGlobal) await saveSetting(session.services.config, 'agent.service_tier', tier);
  model.choices.tune({ tier });
  session.publishState();
  return `The fast tier is ${TIER_WORDS[tier]}.${isGlobal ? ' Saved for new sessions.' : ''}`;
};

export function describeLevel({ model }: Session): string {
  const wanted = model.wantedLevel(model.route);
  const sent = levelFor(model.route, wanted);
  if (!wanted) return 'The reasoning level is left to the model.';
  if (!sent) return `The reasoning level is ${wanted}, but ${model.id} takes no level.`;
  return `The reasoning level is ${wanted}${sent === wanted ? '' : `; the nearest that ${model.id} has is ${sent}`}.`;
}
