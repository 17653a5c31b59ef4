import { saveSetting } from '../../config/settings/save.js';
import type { SettingKey } from '../../config/settings.js';
import type { Session } from '../agent/session/session.js';
import type { CommandHandler } from './command.js';

const BUSY_MODES = {
  queue: 'waits for the turn to end',
  steer: 'reaches the model after its next tool call',
  interrupt: 'stops the turn, and starts the next',
};
const PROGRESS = {
  off: 'no tool calls',
  new: 'a call when the tool changes',
  all: 'every call',
  verbose: 'every call with its output',
};

export const busy: CommandHandler<'busy'> = async ({ session, args: { mode: wanted = 'status' } }) => {
  if (wanted !== 'status') await save(session, 'display.busy_input_mode', wanted);
  const mode = session.services.config.settings['display.busy_input_mode'];
  return `${mode}: a message sent during a turn ${BUSY_MODES[mode]}.`;
};

export const verbose: CommandHandler<'verbose'> = async ({ session, args }) => {
  const levels = Object.keys(PROGRESS) as (keyof typeof PROGRESS)[];
  const current = session.services.config.settings['display.tool_progress'];
  const level = args.level ?? levels[(levels.indexOf(current) + 1) % levels.length] ?? current;
  await save(session, 'display.tool_progress', level);
  return `${level}: the chat shows ${PROGRESS[level]}.`;
};

export const footer: CommandHandler<'footer'> = async ({ session, args: { state: wanted } }) => {
  const key = 'display.runtime_footer.enabled';
  const { config } = session.services;
  if (wanted !== 'status') await save(session, key, wanted ? wanted === 'on' : !config.settings[key]);
  return `The footer under each reply is ${config.settings[key] ? 'on' : 'off'}.`;
};

async function save(session: Session, key: SettingKey, value: unknown): Promise<void> {
  await saveSetting(session.services.config, key, value);
  session.publishState();
}
