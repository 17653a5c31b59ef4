import * as z from 'zod';
import { isRecord } from '../../../base/json.js';
import type { Tool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { type CommandResult, runCommand } from '../../workspace/foreground.js';
import type { HiddenFiles } from '../../workspace/hidden-files.js';
import { statIfPresent } from '../files/open.js';
import { lenientObject } from '../input.js';
import { assertStillLeadsTo, resolvePath } from '../files/paths.js';

// Timers overflow past 24 days.
const LONGEST_TIMEOUT_S = 2_000_000;

const MOST_PATTERNS = 20;
const MOST_WARNINGS = 10;
/** The dialog must be able to name each. */
const MOST_UNHIDDEN = 10;

export const SANDBOX_NOTE =
  'It ran in the sandbox: no network, Unix sockets or credentials, and writes only to the workspace (not .git or ' +
  'instruction files) and $TMPDIR. If that is why it failed, ask to run it outside with leave_sandbox: true';

const input = z.preprocess(
  (given) => {
    if (!isRecord(given)) return given;
    // Hermes also takes a boolean, for news of the end, which is always given here.
    const { notify, watch_patterns } = given;
    const isPattern = typeof notify === 'string' && !/^(true|false|)$/i.test(notify);
    return { ...given, notify: isPattern ? [notify] : [notify, watch_patterns].find((each) => Array.isArray(each)) };
  },
  lenientObject({
    command: z.string(),
    timeout: z.number().optional().describe('Seconds; raise it for slow work'),
    workdir: z.string().optional().describe('Folder for this call only'),
    background: z.boolean().optional().describe('For servers and watchers; you are told when it ends'),
    notify: z.array(z.string()).optional().describe('Background output to be told of'),
    leave_sandbox: z.boolean().optional().describe('Ask to run unsandboxed, as for the network'),
    unhide: z.array(z.string()).optional(),
  }),
);

export const terminal: Tool<z.output<typeof input>> = {
  name: 'terminal',
  description:
    'Run a bash command; returns its output and any failing exit code. Each call is a new shell: `cd` carries ' +
    'over, variables do not. Prefer non-interactive flags. Processes left running are ended when the command ends. ' +
    'To read, search and edit files, use the file tools.',
  input,
  readOnly: false,
  summarize: ({ command }) => command,

  async prepare({ command, timeout, workdir, background, notify = [], leave_sandbox, unhide: named = [] }, context) {
    if (!command.trim()) throw new Error('The command is empty.');
    if (command.includes('\0')) throw new Error("A command cannot contain a NUL character. Use printf '\\0'.");
    if (notify.length > MOST_PATTERNS) throw new Error(`notify takes at most ${MOST_PATTERNS} patterns.`);
    const { settings, env, passthrough, terminals, signal } = context;
    const seconds = secondsAllowed(timeout, context);
    const folder = workdir || context.cwd;
    const cwd = await resolvePath(folder, context);
    await assertFolder(cwd, context);
    const unhide = await toUnhide(named, cwd, context);

    return {
      action: {
        kind: 'command',
        command,
        cwd,
        ...(leave_sandbox && { leaveSandbox: true }),
        ...(unhide && { unhide }),
      },
      async run(controls) {
        await assertStillLeadsTo(folder, cwd, context);
        await assertFolder(cwd, context);
        const request = { ...controls, command, cwd, env, signal, passthrough, unhide };
        if (background) {
          const { id, exited } = await terminals.startInBackground(request, notify.filter(Boolean));
          const where = controls.sandboxed
            ? ' It is sandboxed, so nothing can connect to it; a server needs leave_sandbox.'
            : '';
          const hidden = controls.sandboxed && terminals.hidden.explain('');
          return {
            text: `Started ${id} in the background; use process_manage with that session_id.${where}${hidden ? `\n[${hidden}]` : ''}`,
            display: `Started ${id}`,
            outlasting: exited,
          };
        }
        const limits = {
          timeoutMs: seconds * 1000,
          patienceMs: settings['approvals.timeout'] * 1000,
          maxBytes: settings['tool_output.max_bytes'],
        };
        const result = await runCommand({ ...request, ...limits, id: context.itemId }, terminals);
        return report(
          result,
          seconds,
          controls.sandboxed ? terminals.hidden : undefined,
          await nextFolder(result, cwd, context),
        );
      },
    };
  },
};

export function secondsAllowed(asked: number | undefined, { settings }: ToolContext): number {
  return asked && asked > 0 ? Math.min(asked, LONGEST_TIMEOUT_S) : settings['terminal.timeout'];
}

/** The sandbox names them from the workspace, and the model may name them from where the command runs. */
async function toUnhide(named: string[], cwd: string, context: ToolContext): Promise<string[] | undefined> {
  if (named.length > MOST_UNHIDDEN) throw new Error(`unhide takes at most ${MOST_UNHIDDEN} paths.`);
  const paths = named.map(async (name) => {
    for (const base of [context.workspace, cwd]) {
      const path = await resolvePath(name, { ...context, cwd: base });
      if (await statIfPresent(path)) return path;
    }
    throw new Error(`Nothing ran: unhide names ${name}, which does not exist.`);
  });
  return paths.length > 0 ? Promise.all(paths) : undefined;
}

interface NextFolder {
  cwd: string;
  note?: string;
}

async function nextFolder(result: CommandResult, started: string, context: ToolContext): Promise<NextFolder> {
  const ended = (result.ending === 'exited' && result.cwd) || started;
  const cwd = ended === started ? context.cwd : ended;
  if (await isFolder(cwd)) return cwd === context.cwd ? { cwd } : { cwd, note: `Working folder is now ${cwd}` };
  const fallback = (await isFolder(started)) ? started : context.workspace;
  return { cwd: fallback, note: `${cwd} no longer exists. Working folder is now ${fallback}` };
}

/** `hidden` is given if it ran in the sandbox. */
function report(
  result: CommandResult,
  seconds: number,
  hidden: HiddenFiles | undefined,
  { cwd, note }: NextFolder,
): ToolResult {
  const output = result.output.replace(/\n$/, '');
  const exitCode = result.ending === 'exited' ? result.exitCode : undefined;
  const warnings = result.ending === 'exited' ? result.warnings.slice(0, MOST_WARNINGS) : [];
  const hasFailed = exitCode !== 0;
  const notes = [
    describeEnding(result, seconds),
    result.wantedInput && 'It asked for input, and there is nobody to type. Pass non-interactive flags',
    ...warnings,
    result.ending !== 'cancelled' && hidden?.explain(output),
    hidden && hasFailed && result.ending !== 'cancelled' && SANDBOX_NOTE,
    note,
  ].flatMap((line) => (line ? `[${line}]` : []));
  return {
    text: [output || '(no output)', ...notes].join('\n'),
    // The tool log shows an exit code by itself.
    display: exitCode === undefined ? undefined : output,
    isError: hasFailed || hidden?.lacksOwnFile(output) === true,
    exitCode,
    ...(result.ending === 'timed-out' && { brief: { timed_out: true } }),
    cwd,
  };
}

function describeEnding(result: CommandResult, seconds: number): string | undefined {
  switch (result.ending) {
    case 'exited':
      return result.exitCode === 0 ? undefined : `Exit code ${result.exitCode}`;
    case 'cancelled':
      return 'Cancelled before it finished';
    case 'timed-out':
      return `Timed out after ${seconds} s and was ended. Raise timeout if it is slow, or use background`;
    case 'unanswered':
      return 'It waited for input that the user did not give, and was ended. Pass non-interactive flags';
    case 'needs-input':
      return 'Ended before it finished';
  }
}

async function assertFolder(path: string, { workspace }: ToolContext): Promise<void> {
  if (await isFolder(path)) return;
  const example = (await isFolder(workspace)) ? `, such as ${workspace}` : '';
  throw new Error(`Nothing ran: the folder ${path} does not exist. Set workdir to one that does${example}.`);
}

async function isFolder(path: string): Promise<boolean> {
  return (await statIfPresent(path).catch(() => undefined))?.isDirectory() ?? false;
}
