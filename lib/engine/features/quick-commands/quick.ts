// The user's own commands, from `quick_commands`.
import { statSync } from 'node:fs';
import { speaksOfSecret } from '../../../base/secrets/names.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import type { Settings } from '../../../config/settings.js';
import { type Invocation, parseInvocation } from '../../../protocol/commands.js';
import { RequestError } from '../../../protocol/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import type { AddedCommand, Extension } from '../../agent/session/extension.js';
import type { SessionScope } from '../../agent/session/scope.js';

const TIME_LIMIT_S = 30;

const entriesOf = (settings: Settings) =>
  new Map(
    Object.entries(settings.quick_commands).map(([name, entry]) => [name.replace(/^\//, '').toLowerCase(), entry]),
  );

/** What an alias stands for, with the typed arguments after its own. Anything else comes back as it is. */
export function followAliases(typed: Invocation, settings: Settings): Invocation {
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

export class QuickCommands implements Extension {
  constructor(private readonly session: SessionScope) {}

  commands(): AddedCommand[] {
    return [...entriesOf(this.session.services.config.settings)].map(
      ([name, { type, command, target, description }]) => ({
        name,
        family: 'Quick commands',
        usage: '',
        summary: description ?? redact(command ?? target ?? ''),
        isControl: true,
        run: async (_, signal) => {
          if (type === 'exec' && command?.trim()) return this.execute(command, signal);
          throw new RequestError(
            'unsupported_command',
            `quick_commands.${name} needs "type: exec" and a command, or "type: alias" and a target.`,
          );
        },
      }),
    );
  }

  private async execute(command: string, signal: AbortSignal): Promise<string> {
    const { log, services } = this.session;
    const { cwd } = log.header;
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RequestError('cwd_unavailable', `The session's folder ${cwd} is gone, so nothing ran.`);
    }
    const { captureShell } = await import('../../workspace/capture.js');
    const env = Object.fromEntries(
      Object.entries(environmentForCommands(services.config)).filter(([name]) => !speaksOfSecret(name)),
    );
    const { stdout, stderr, exitCode } = await captureShell(command, { cwd, env, signal, seconds: TIME_LIMIT_S });
    const ending =
      exitCode === undefined
        ? signal.aborted
          ? 'Interrupted'
          : `Ended after ${TIME_LIMIT_S} s`
        : exitCode !== 0 && `Exit code ${exitCode}`;
    return (
      [redact(stdout.trimEnd() || stderr.trimEnd()), ending && `[${ending}]`].filter(Boolean).join('\n') ||
      '(no output)'
    );
  }
}
