import { saveSetting } from '../../config/settings/save.js';
import type { SettingKey } from '../../config/settings.js';
import { badArguments } from '../../protocol/errors.js';
import type { Session } from '../agent/session/session.js';
import type { CommandHandler } from './command.js';

const BUSY_MODES: Record<string, string> = {
  queue: 'waits for the turn to end',
  steer: 'reaches the model after its next tool call',
  interrupt: 'stops the turn, and starts the next',
};
const PROGRESS: Record<string, string> = {
  off: 'no tool calls',
  new: 'a call when the tool changes',
  all: 'every call',
  verbose: 'every call with its output',
};

export const busy: CommandHandler = async ({ session, arg }) => {
  const wanted = arg.toLowerCase();
  if (Object.hasOwn(BUSY_MODES, wanted)) await save(session, 'display.busy_input_mode', wanted);
  else if (wanted !== '' && wanted !== 'status') throw badArguments('Use /busy queue, steer or interrupt.');
  const mode = session.services.config.settings['display.busy_input_mode'];
  return `${mode}: a message sent during a turn ${BUSY_MODES[mode]}.`;
};

export const verbose: CommandHandler = async ({ session, arg }) => {
  const levels = Object.keys(PROGRESS);
  const current = session.services.config.settings['display.tool_progress'];
  const level = arg.toLowerCase() || (levels[(levels.indexOf(current) + 1) % levels.length] ?? current);
  if (!levels.includes(level)) throw badArguments(`Use /verbose to cycle, or name one of ${levels.join(', ')}.`);
  await save(session, 'display.tool_progress', level);
  return `${level}: the chat shows ${PROGRESS[level]}.`;
};

export const footer: CommandHandler = async ({ session, arg }) => {
  const key = 'display.runtime_footer.enabled';
  const wanted = arg.toLowerCase();
  if (!['', 'on', 'off', 'status'].includes(wanted)) throw badArguments('Use /footer on, off or status.');
  const { config } = session.services;
  if (wanted !== 'status') await save(session, key, wanted ? wanted === 'on' : !config.settings[key]);
  return `The footer under each reply is ${config.settings[key] ? 'on' : 'off'}.`;
};

async function save(session: Session, key: SettingKey, value: unknown): Promise<void> {
  await saveSetting(session.services.config, key, value);
  session.publishState();
}
