import { fillScript, shellQuote } from '../../../base/escape.js';
import { CANNOT_GUARD, readerEnvironment } from '../reader-environment.js';
import type { CommandSpec, OpenedCommand } from '../running-command.js';
import { createShellScript } from '../shell.js';
import { asAssignments, LIST_VARIABLES } from './environment.js';
import { openKept } from './kept.js';
import type { Link } from './link.js';
import { FarLookout } from './lookout.js';
import { newMark } from './shell.js';
import { FarTerminal } from './terminal.js';
import { words } from './words.js';
import GIT_GUARD from '../git-guard.sh';

const CANNOT_RUN_GUARD = 3;
const END_OF_REPORT = '\x1e\x1e';

export class FarCommands {
  /** A terminal that is open, or opening, and has no command. */
  private spare: Promise<FarTerminal | undefined> | undefined;

  /** Has a terminal opened before it is needed. */
  getReady(link: Link): void {
    this.spare ??= FarTerminal.open(link, link.lost).catch(() => undefined);
  }

  /** Nothing runs if `signal` aborts first. */
  async open(link: Link, spec: CommandSpec, workspace: string, signal: AbortSignal): Promise<OpenedCommand> {
    if (spec.sandbox) throw new Error(`Nothing ran: there is no sandbox in ${link.transport.name}.`);
    const terminal = spec.keep ? undefined : await this.takeTerminal(link, signal);
    const folder = terminal?.there.folder ?? `${link.facts.folder}/${newMark().slice(0, 8)}`;
    const running = terminal?.take();
    const pty = running ?? (await openKept(link, folder, signal));
    const lookout = new FarLookout(link, pty.pid, pty.device);
    const files = new Map<string, string>();
    const script = createShellScript(spec, folder, {
      shell: [link.facts.bash, '--norc'],
      listVariables: LIST_VARIABLES,
      write: (path, text) => files.set(path, text),
      read: (path) => files.get(path) ?? '',
    });

    let guarding = ':';
    const guard = (path: string) => {
      guarding = `guard ${words([folder, path, fillScript(GIT_GUARD, { FOLDER: shellQuote(folder) })])}`;
      return folder;
    };
    const { env: given } = script.launch;
    const env = spec.unasked ? readerEnvironment(given, spec.command, workspace, guard) : given;
    // The values go in a private file, and on no command line.
    const exports = words(asAssignments(env));
    files.set(`${folder}/.launch`, `cd ${words([spec.cwd])} || exit; export ${exports} 2>/dev/null`);
    for (const path of script.reportFiles) files.set(path, '');
    const saving = [...files].map(([path, text]) => `printf %s ${words([text])} >|${words([path])}`).join(' && ');
    try {
      const { status, output, errors } = await link.keeper.ask(`make_way ${words([folder])}; ${saving} && ${guarding}`);
      if (status === CANNOT_RUN_GUARD && /\bgit\b/.test(spec.command)) throw new Error(CANNOT_GUARD);
      if (status !== 0 && status !== CANNOT_RUN_GUARD) throw new Error(`Nothing ran: ${errors}`);
      lookout.startedAfter = Number(output);
    } catch (error) {
      pty.end();
      throw error;
    }

    return {
      pty,
      lookout,
      async report() {
        const reply = await link.tell(`reports ${words(script.reportFiles)}`);
        const texts = String(reply?.output ?? '').split(END_OF_REPORT);
        for (const [at, path] of script.reportFiles.entries()) files.set(path, texts[at] ?? '');
        return { cwd: script.finalFolder(), changes: script.changes(env) };
      },
      finish: () => {
        if (this.spare || !lookout.isTerminalFree || !running?.rest()) return pty.end();
        this.spare = Promise.resolve(terminal);
      },
      clear() {},
    };
  }

  private async takeTerminal(link: Link, signal: AbortSignal): Promise<FarTerminal> {
    const { spare } = this;
    this.spare = undefined;
    const terminal = await spare;
    return terminal?.isAlive && terminal.link === link ? terminal : FarTerminal.open(link, signal);
  }
}
