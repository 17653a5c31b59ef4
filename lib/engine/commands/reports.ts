import type { Session } from '../agent/session/session.js';
import { describeSettings } from '../../config/settings/describe.js';
import { type Command, COMMANDS, meaningOf } from '../../protocol/commands.js';
import { describeEngine } from '../../protocol/describe.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { localTime } from '../../base/time.js';
import { sumOf } from '../agent/model/meter.js';
import type { CommandHandler } from './command.js';

export const status: CommandHandler<'status'> = ({ session }) => describeSession(session);

export function describeSession(session: Session): string {
  const { log, state, meter, prompts, services } = session;
  const { info, running, pending } = state;
  const { input, output, cache_read, cache_write } = sumOf(meter.tallies.map(({ usage }) => usage));
  const doing = prompts.open.length > 0 ? 'waiting for you' : running ? 'running' : 'idle';
  return columns([
    ['Session', session.id],
    ['Title', info.title || '(none yet)'],
    ['Home', services.config.home.root],
    ['Project', info.cwd],
    ['Model', [info.model, info.provider].filter(Boolean).join(' at ')],
    ['Mode', info.bypass ? `${info.mode}, bypassed by ${info.bypass}` : info.mode],
    ['Created', localTime(log.header.created_at)],
    ['Last activity', localTime(log.activeAt)],
    ['Tokens', `${input + cache_read + cache_write} in, ${output} out`],
    ['State', pending.length > 0 ? `${doing}, ${pending.length} queued` : doing],
  ]);
}

export const version = () =>
  `hermes-tui ${PACKAGE_VERSION} (Node ${process.versions.node}, ${process.platform} ${process.arch})`;

export const whoami: CommandHandler<'whoami'> = ({ caller: { capabilities } }) => {
  const holds = (command: Command) => meaningOf(command, '').needs.every((need) => capabilities.has(need));
  const permitted = COMMANDS.filter((command) => command.runsIn !== 'client' && holds(command));
  const isUnrestricted = COMMANDS.every(holds);
  return columns([
    ['Platform', 'cli'],
    ['User', `${process.env.USER ?? 'uid'} (${process.getuid?.()}), the owner of this engine`],
    ['Tier', isUnrestricted ? 'unrestricted' : 'restricted'],
    ['Capabilities', [...capabilities].join(', ')],
    ['Commands', isUnrestricted ? 'all' : permitted.map(({ name }) => `/${name}`).join(' ')],
  ]);
};

export const profile: CommandHandler<'profile'> = ({ session }) => {
  const { home } = session.services.config;
  return columns([
    ['Profile', home.profile],
    ['Home', home.root],
  ]);
};

export const platforms: CommandHandler<'platforms'> = async ({ caller }) =>
  `${describeEngine(await caller.engine.status())}\n\nThere are no messaging platforms here; clients join through the socket.`;

export const config: CommandHandler<'config'> = ({ session }) => describeSettings(session.services.config);

/** Dispatch has just read both files, as it does for every command. */
export const reload: CommandHandler<'reload'> = ({ session }) => {
  const { problem, fileEnv, warnings } = session.services.config;
  if (problem) return `The earlier settings stay in force: ${problem}`;
  const variables = countOf(Object.keys(fileEnv).length, 'variable');
  return [`Read config.yaml, and ${variables} from .env.`, ...warnings].join('\n');
};
