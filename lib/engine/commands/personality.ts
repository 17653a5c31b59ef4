import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { oneLine } from '../../base/sanitize.js';
import { personalitiesOf } from '../agent/context/personalities.js';
import type { CommandHandler } from './command.js';

const MAX_DESCRIPTION_LENGTH = 100;

export const personality: CommandHandler<'personality'> = async ({ args, session }) => {
  const { config } = session.services;
  const known = personalitiesOf(config.settings);
  if (args.verb === 'none') {
    await saveSetting(config, 'display.personality', undefined);
    return 'No personality is set now.';
  }
  const name = args.name?.toLowerCase();
  if (name) {
    if (!known.has(name)) throw badArguments(`There is no personality "${args.name}"; /personality lists them.`);
    await saveSetting(config, 'display.personality', name);
    return `The personality is ${name} from the next turn on, in every session.`;
  }

  const saved = config.settings['display.personality']?.toLowerCase() ?? '';
  const options = [['none', { description: 'The usual voice.' }] as const, ...known].map(
    ([label, { description }]) => ({
      label,
      detail: clipEnd(oneLine(description), MAX_DESCRIPTION_LENGTH),
      command: `/personality ${label}`,
      current: label === (known.has(saved) ? saved : 'none'),
    }),
  );
  const output = columns(options.map(({ label, detail, current }) => [`${current ? '*' : ' '} ${label}`, detail]));
  return { type: 'exec', output, picker: { title: 'Personality', options } };
};
