// Claude Code's commands: a Markdown file each, which becomes a message.
import { parseInvocation } from '../../../protocol/commands.js';
import type { Session } from '../../agent/session/session.js';
import type { AddedCommand } from '../../commands/command.js';
import type { Feature } from '../feature.js';

export function commandFiles({ log, permissions, agent, activity, notify, secrets }: Session): Feature {
  const { project } = permissions;
  const parts = { log, permissions, agent, activity, notify, secrets };
  return {
    // A broken file of settings is reported by whatever needs its rules.
    loadCommands: () => project.refresh().catch(() => {}),
    addedCommands: () =>
      project.claude
        .filter((folder) => folder.commands.length > 0 && project.trustIn(folder) === 'trusted')
        // As in Claude Code, the user's own win, and then the nearest.
        .toReversed()
        .sort((one, other) => Number(other.place.owner === 'user') - Number(one.place.owner === 'user'))
        .flatMap(({ commands, place }) =>
          commands.flatMap(({ path, command }): AddedCommand | [] => {
            if (!command) return [];
            const name = parseInvocation(command.name).command ? `${place.owner}:${command.name}` : command.name;
            return {
              ...command,
              name,
              family: 'Commands from .claude',
              run: async (arg, signal) => (await import('./run.js')).run(parts, { name, path, place }, arg, signal),
            };
          }),
        ),
  };
}
