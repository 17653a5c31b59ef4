import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { release, type } from 'node:os';
import { dirname, join } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { describeSettings } from '../../../config/settings/describe.js';
import { saveSetting } from '../../../config/settings/save.js';
import { countOf } from '../../../base/amounts.js';
import { sanitize } from '../../../base/sanitize.js';
import { DAY_MS } from '../../../base/duration.js';
import { OutgoingText } from '../../secrets/outgoing.js';
import { describeUse } from './insights.js';
import { postpone, prunable, pruneIfDue, SNOOZE_DAYS } from './prune.js';
import type { CommandHandler } from '../../commands/command.js';
import { describeSession, version } from '../../commands/reports.js';

const DEFAULT_DAYS = 30;
const LOG_LINES = 200;

export const insights: CommandHandler<'insights'> = ({ session, args, signal }) => {
  const days = args.days ? Math.ceil(args.days / DAY_MS) : DEFAULT_DAYS;
  return describeUse(session.services.config, { days, source: args.source, now: Date.now() }, signal);
};

export const autoprune: CommandHandler<'autoprune'> = async ({ session, args: { state: verb } }) => {
  const { config } = session.services;
  const pruner = { config, notify: session.notify, sessionId: session.id };
  if (verb === 'on' || verb === 'off') await saveSetting(config, 'sessions.auto_prune', verb === 'on');
  if (verb === 'on' || verb === 'later') await postpone(pruner, verb === 'on' ? 0 : Date.now() + SNOOZE_DAYS * DAY_MS);
  if (verb === 'later') return `Nothing is pruned or offered for ${SNOOZE_DAYS} days.`;
  if (verb === 'on') await pruneIfDue(pruner, Date.now());
  const state = config.settings['sessions.auto_prune'] ? 'on' : 'off';
  const old = countOf(prunable(config, Date.now()).length, 'session');
  return `Pruning is ${state}. It deletes sessions unused for ${config.settings['sessions.retention_days']} days that were never renamed: now ${old}.`;
};

export const debug: CommandHandler<'debug'> = (call) => {
  const { config } = call.session.services;
  const logs = dirname(config.home.log);
  const tails = (existsSync(logs) ? readdirSync(logs) : [])
    .filter((name) => name.endsWith('.log'))
    .map(
      (name) =>
        `# ${name}\n${readFileSync(join(logs, name), 'utf8').trimEnd().split('\n').slice(-LOG_LINES).join('\n')}`,
    );
  const sections = [
    version(),
    `${type()} ${release()}`,
    describeSession(call.session),
    describeSettings(config),
    ...tails,
  ];
  const path = join(logs, `debug-${Date.now()}.txt`);
  makePrivateFolder(logs);
  const report = new OutgoingText(config).recorded(sanitize(`${sections.join('\n\n')}\n`));
  writeFileSync(path, report, { mode: 0o600 });
  return `Wrote ${path}\nKnown secrets are removed and nothing was uploaded. Read it before you share it.`;
};

export const voice: CommandHandler<'voice'> = async ({ session, args }) => {
  const { config } = session.services;
  const verb = args.verb === '' ? args.state : undefined;
  const missing = (['voice.record_command', 'voice.transcribe_command'] as const).filter(
    (key) => !config.settings[key],
  );
  if (missing.length > 0 && verb !== 'off')
    return `Voice is unavailable: set ${missing.join(' and ')} in ${config.home.config}.`;
  if (verb !== 'status')
    await saveSetting(config, 'voice.enabled', verb ? verb === 'on' : !config.settings['voice.enabled']);
  return config.settings['voice.enabled']
    ? 'Voice is on: the dictation key, Alt+V unless rebound, starts and stops a recording.'
    : 'Voice is off.';
};
