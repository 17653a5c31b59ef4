// Calls and background processes, seen as what they share: commands that can be given the keyboard.
import type { ProcessInfo, ToolItem } from '../../protocol/shapes.js';
import type { State } from './state.js';

export type Command = ToolItem | ProcessInfo;

/** Those that wait for input come first; then calls before processes, and the newest first. */
export function runningCommands({ transcript, session, engineLost }: State): Command[] {
  if (engineLost) return [];
  const processes = session?.info.processes.filter(({ state }) => state === 'running') ?? [];
  const commands = [...processes, ...transcript.live.filter((call) => call.interactive)].reverse();
  return commands.sort((one, other) => Number(other.awaiting_input ?? false) - Number(one.awaiting_input ?? false));
}

/** Running or not. */
export function findCommand({ transcript, session }: State, id: string): Command | undefined {
  const matches = (command: Command) => command.id === id;
  return session?.info.processes.find(matches) ?? transcript.calls.findLast(matches);
}
