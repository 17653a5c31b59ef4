// The user's own commands, from `quick_commands`.
import type { Settings } from '../../../config/settings.js';
import { type Invocation, parseInvocation } from '../../../protocol/commands.js';
import { RequestError } from '../../../protocol/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

const entriesOf = (settings: Settings) =>
  new Map(
    Object.entries(settings.quick_commands).map(([name, entry]) => [name.replace(/^\//, '').toLowerCase(), entry]),
  );

/** What an alias stands for, with the typed arguments after its own. Anything else comes back as it is. */
function followAliases(typed: Invocation, settings: Settings): Invocation {
  const entries = entriesOf(settings);
  const passed: string[] = [];
  for (let invocation = typed; ;) {
    const { name, arg, command } = invocation;
    const entry = command ? undefined : entries.get(name);
    if (entry?.type !== 'alias') return invocation;
    if (passed.includes(name))
      throw new RequestError(
        'invalid_params',
        `The aliases form a cycle: /${[...passed, name].join(', /')}.`,
        'command',
      );
    if (!entry.target?.replace('/', '').trim())
      throw new RequestError('invalid_params', `The alias /${name} has no target.`, 'command');
    passed.push(name);
    invocation = parseInvocation(`${entry.target} ${arg}`);
  }
}

export function quickCommands({ services: { config }, log }: Session): Feature {
  return {
    followAliases: (typed) => followAliases(typed, config.settings),
    addedCommands: () =>
      [...entriesOf(config.settings)].map(([name, { type, command, target, description }]) => ({
        name,
        family: 'Quick commands',
        usage: '',
        summary: description ?? redact(command ?? target ?? ''),
        isControl: true,
        async run(_, signal) {
          if (type === 'exec' && command?.trim())
            return (await import('./execute.js')).execute(command, log.header.cwd, config, signal);
          throw new RequestError(
            'unsupported_command',
            `quick_commands.${name} needs "type: exec" and a command, or "type: alias" and a target.`,
          );
        },
      })),
  };
}
