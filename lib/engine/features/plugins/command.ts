import { listHooks } from '../../../config/settings/hook-kinds.js';
import { columns } from '../../../base/columns.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import type { SessionPlugins } from './session-plugins.js';
import type { RunningPlugin } from './plugin.js';
import type { CommandHandler } from '../../commands/command.js';

const STATES = { agreed: 'accepted', changed: 'changed since trusted', waits: 'folder not trusted' };

export const plugins: CommandHandler<'plugins', SessionPlugins> = async ({ session, args }, own) => {
  const { project } = session.permissions;
  await project.refresh();
  if (args.verb === 'reload') await own.reload();
  const runtime = await own.runtime();
  await runtime.loaded();

  const { shellHooks, found } = runtime;
  const pluginRows = [
    ...runtime.plugins.flatMap(rowsOf),
    ...found.filter(({ isDisabled }) => isDisabled).map(({ name }) => [name, 'disabled', '']),
  ];
  const untrusted = project.trust === 'trusted' ? [] : listHooks(project.settings.hooks);
  const hookRows = [
    ...shellHooks.all.map((hook) => [hook.event, shellHooks.consent.of(hook), oneLine(hook.command)]),
    ...untrusted.map((hook) => [hook.event, 'folder not trusted', oneLine(hook.command)]),
    ...project.claudeHooks.map((hook) => [
      hook.event,
      hook.handler ? STATES[hook.state] : 'not understood',
      oneLine(hook.label),
    ]),
  ];
  const folder = session.services.config.home.plugins;
  return redact(
    [
      pluginRows.length > 0 ? `Plugins in ${folder}\n${columns(pluginRows, '  ')}` : `No plugins in ${folder}.`,
      hookRows.length > 0 ? `Shell hooks\n${columns(hookRows, '  ')}` : 'No shell hooks.',
    ].join('\n\n'),
  );
};

function rowsOf({ name, state, registrations, lastProblem }: RunningPlugin): string[][] {
  const parts = registrations.map((each) => (each.kind === 'command' ? `/${each.name}` : `${each.kind} ${each.name}`));
  return [[name, state, parts.join(', ')], ...(lastProblem ? [['', '', `It ${oneLine(lastProblem)}`]] : [])];
}
