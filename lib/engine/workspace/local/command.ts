import { privateFolder, removeFolder } from '../../process/private-folder.js';
import { followersOf, listeningPorts, stillFollows } from '../followers.js';
import { checkWaiting, inputMode } from '../input-wait.js';
import { openPty, type Running } from '../pty.js';
import { installGuard, readerEnvironment } from '../reader-environment.js';
import type { CommandSpec, Lookout, OpenedCommand } from '../running-command.js';
import type { Confinement } from '../sandbox/confinement.js';
import { createShellScript } from '../shell.js';
import type { Sharers } from '../spare-terminal.js';

const USE = { readers: 'again', sandboxed: 'reset' } as const;

/** Nothing runs if `signal` aborts first. */
export async function openLocalCommand(spec: CommandSpec, workspace: string, signal: AbortSignal) {
  const sharers = sharersOf(spec);
  const spare = sharers && spec.spare?.take(sharers, spec.sessionFolder);
  const folder = spare?.folder ?? privateFolder(spec.sessionFolder);
  let confinement: Confinement | undefined;
  try {
    const script = createShellScript(spec, folder);
    let { launch } = script;
    if (spec.sandbox) {
      const { confine } = await import('../sandbox/confine.js');
      const request = { ...spec.sandbox, scriptFolder: folder };
      confinement = spec.gitCalls
        ? await (await import('../sandbox/git/broker.js')).confineWithGit(launch, request, spec.gitCalls, signal)
        : await confine(launch, request, signal);
      launch = confinement.launch;
    } else if (spec.unasked) {
      const guard = (path: string) => installGuard(path, folder, spec.command);
      launch = { ...launch, env: readerEnvironment(launch.env, spec.command, workspace, guard) };
    }
    const open = spec.keep && !spec.sandbox ? (await import('../kept.js')).openKept : openPty;
    const pty = spare?.terminal.again(launch) ?? (await open(launch, sharers && USE[sharers]));
    let isHandedOn = false;
    return {
      pty,
      confinement,
      lookout: lookoutOver(pty, spec.command),
      report: async () => ({ cwd: script.finalFolder(), changes: script.changes(launch.env) }),
      finish(isBackground) {
        const terminal = sharers && !isBackground ? pty.rest?.() : undefined;
        if (sharers && terminal) spec.spare?.keep(sharers, { terminal, folder });
        else pty.end();
        isHandedOn = terminal !== undefined;
      },
      clear() {
        if (!isHandedOn) removeFolder(folder);
      },
    } satisfies OpenedCommand;
  } catch (error) {
    spare?.terminal.end();
    await confinement?.release();
    removeFolder(folder);
    throw error;
  }
}

function sharersOf({ spare, sandbox, gitCalls, unasked, keep, isBackground }: CommandSpec): Sharers | undefined {
  if (!spare || keep || isBackground || gitCalls || process.platform !== 'linux') return undefined;
  if (sandbox) return 'sandboxed';
  return unasked ? 'readers' : undefined;
}

function lookoutOver({ pid, startedAfter, device = '' }: Running, command: string): Lookout {
  // Only Linux tells without a program being started for it.
  const seesAll = process.platform === 'linux';
  return {
    seesAll,
    leftovers: async () => (seesAll || /(?<![&>])&(?![&>])/.test(command) ? followersOf(pid, startedAfter) : []),
    remaining: async (known) => (known.some((each) => stillFollows(each, pid)) ? known : followersOf(pid)),
    ports: () => listeningPorts(followersOf(pid)),
    waiting: async (openLine) => checkWaiting(pid, device, openLine),
    inputMode: async () => inputMode(device),
  };
}
