import * as z from 'zod';
import { isRecord } from '../../../base/json.js';
import { USUAL_RESULT_BYTES } from '../../../config/settings/topics/tools.js';
import type { BackgroundProcess } from '../../workspace/background.js';
import { cutBetweenLines } from '../../workspace/saved-output.js';
import { carriedInto, carryOver } from './carrying.js';
import { fitOutput } from './fit-output.js';
import { assertPorts, openPorts } from './ports.js';
import { sandboxNotes } from './sandbox-notes.js';
import type { Tool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { type CommandResult, runCommand } from '../../workspace/foreground.js';
import type { HiddenFiles } from '../../workspace/hidden-files.js';
import { lenientObject } from '../input.js';
import { assertStillLeadsTo, resolvePath } from '../files/paths.js';

// Timers overflow past 24 days.
const LONGEST_TIMEOUT_S = 2_000_000;

const MOST_PATTERNS = 20;
const MOST_WARNINGS = 10;
/** The dialog must be able to name each. */
const MOST_UNHIDDEN = 10;

/** How long a background start is watched for an early crash, and for what it is to print. */
const START_MS = { usual: 1000, notifying: 5000 };
const USES_NOHUP = /(^|[;&|({\n]|\b(then|do|else|exec|setsid|env)\s)\s*(\w+=\S*\s+)*nohup\s/;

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
    timeout: z.number().optional().describe('Seconds until it moves to the background'),
    workdir: z.string().optional().describe('Folder for this call only'),
    background: z
      .boolean()
      .optional()
      .describe('For servers and watchers; you are told when it ends. Its cd and exports do not carry over'),
    keep: z.boolean().optional().describe('Background, and outlives this session'),
    notify: z.array(z.string()).optional().describe('Background output to be told of'),
    leave_sandbox: z.boolean().optional().describe('Ask to run unsandboxed, as for credentials'),
    unhide: z.array(z.string()).optional(),
    publish: z.array(z.number()).optional().describe("Sandbox ports for the user's browser"),
    host_ports: z.array(z.number()).optional(),
  }),
);

export const terminal: Tool<z.output<typeof input>> = {
  name: 'terminal',
  description:
    'Run a bash command; returns its output and any failing exit code. `cd` and exported variables, ' +
    'so also an activated virtualenv, carry over. Prefer non-interactive flags. What it leaves running becomes a ' +
    'background process. Long output is kept in a file, so do not pipe to head or tail. ' +
    'To read, search and edit files, use the file tools.',
  input,
  readOnly: false,
  summarize: ({ command }) => command,

  async prepare(
    { command, timeout, workdir, background, keep, notify = [], leave_sandbox, unhide: named = [], ...more },
    context,
  ) {
    if (!command.trim()) throw new Error('The command is empty.');
    if (command.includes('\0')) throw new Error("A command cannot contain a NUL character. Use printf '\\0'.");
    if (notify.length > MOST_PATTERNS) throw new Error(`notify takes at most ${MOST_PATTERNS} patterns.`);
    const ports = { publish: more.publish ?? [], hostPorts: more.host_ports ?? [] };
    assertPorts(ports);
    const { settings, passthrough, terminals, signal } = context;
    const env = await context.shellEnv();
    const isKept = keep || USES_NOHUP.test(command);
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
        ...((leave_sandbox || keep) && { leaveSandbox: true }),
        ...(isKept && { keep: true }),
        ...(unhide && { unhide }),
      },
      async run(controls) {
        await assertStillLeadsTo(folder, cwd, context);
        await assertFolder(cwd, context);
        const { carried, notes } = carriedInto(controls, context);
        if (isKept && controls.sandboxed)
          notes.push('In the sandbox it ends with the session. To outlive it, use keep: true');
        notes.push(...(await openPorts(ports, controls, terminals)));
        const misplaced = !controls.sandboxed && terminals.temp.explain(command);
        if (misplaced) notes.push(misplaced);
        let isReported = false;
        const onBlocked = (text: string) => !isReported && notes.push(text) > 0;
        const request = {
          ...controls,
          command,
          cwd,
          env,
          carried,
          keep: isKept,
          signal,
          passthrough,
          unhide,
          onBlocked,
        };
        const hidden = controls.sandboxed ? terminals.hidden : undefined;
        if (background || keep) {
          const started = await terminals.startInBackground(request, notify.filter(Boolean));
          started.isAwaited = !controls.caller;
          await started.wait(START_MS[notify.length > 0 ? 'notifying' : 'usual'], signal);
          const output = await fitOutput(started.takeUnread().trimEnd(), context, cwd);
          isReported = true;
          return reportStart(started, output, hidden, notes);
        }
        const maxBytes = settings['tool_output.max_bytes'] ?? USUAL_RESULT_BYTES;
        const limits = {
          timeoutMs: seconds * 1000,
          patienceMs: (settings['approvals.timeout'] || LONGEST_TIMEOUT_S) * 1000,
          maxBytes,
        };
        const result = await runCommand({ ...request, ...limits, id: context.itemId, adopts: true }, terminals);
        if (result.adopted) result.adopted.isAwaited = !controls.caller;
        if (result.ending === 'exited') notes.push(...(await carryOver(result.changes, request, context)));
        const output = result.output.replace(/\n$/, '');
        const shown = {
          text: await fitOutput(output, context, cwd, result.isCut),
          display: cutBetweenLines(output, maxBytes),
        };
        const next = await nextFolder(result, cwd, context);
        isReported = true;
        return report(result, shown, seconds, hidden, next.cwd, [...notes, next.note]);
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
    for (const base of [context.workspace.folder, cwd]) {
      const path = await resolvePath(name, { ...context, cwd: base });
      if (await context.workspace.files.kindAt(path)) return path;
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
  const { files, folder, far } = context.workspace;
  // The result must not wait for a lost link.
  if (far?.isLinked === false) return { cwd: context.cwd };
  const ended = (result.ending === 'exited' && result.cwd) || started;
  const cwd = ended === started ? context.cwd : ended;
  if (await files.isFolder(cwd)) return cwd === context.cwd ? { cwd } : { cwd, note: `Working folder is now ${cwd}` };
  const fallback = (await files.isFolder(started)) ? started : folder;
  return { cwd: fallback, note: `${cwd} no longer exists. Working folder is now ${fallback}` };
}

const inBrackets = (notes: (string | false | undefined)[]) => notes.flatMap((line) => (line ? `[${line}]` : []));

/** `hidden` is given if it ran in the sandbox. */
function report(
  result: CommandResult,
  { text, display }: { text: string; display: string },
  seconds: number,
  hidden: HiddenFiles | undefined,
  cwd: string,
  more: (string | undefined)[],
): ToolResult {
  const { adopted } = result;
  const exitCode = result.ending === 'exited' ? result.exitCode : undefined;
  const warnings = result.ending === 'exited' ? result.warnings.slice(0, MOST_WARNINGS) : [];
  const hasFailed = exitCode !== 0;
  const notes = inBrackets([
    describeEnding(result, seconds),
    result.ending === 'exited' && describeLeftovers(result.leftovers, adopted),
    result.wantedInput && 'It asked for input, and there is nobody to type. Pass non-interactive flags',
    ...warnings,
    result.ending !== 'cancelled' && hidden?.explain(display),
    ...(hidden && result.ending !== 'cancelled' ? sandboxNotes(display, hasFailed) : []),
    ...more,
  ]);
  return {
    text: [text || '(no output)', ...notes].join('\n'),
    // The tool log shows an exit code by itself.
    display: exitCode === undefined || adopted ? [display, ...notes].join('\n').trimStart() : display,
    isError: hasFailed || hidden?.lacksOwnFile(display) === true,
    exitCode,
    ...(result.ending === 'timed-out' && { brief: { timed_out: true } }),
    outlasting: adopted?.exited,
    cwd,
  };
}

function reportStart(
  started: BackgroundProcess,
  output: string,
  hidden: HiddenFiles | undefined,
  more: string[],
): ToolResult {
  const { id, isRunning, exitCode } = started;
  const notes = inBrackets([
    isRunning ? `Started ${id} in the background${describeRunning(started)}` : `${started.status} at once`,
    hidden?.explain(output),
    ...(hidden ? sandboxNotes(output, Boolean(exitCode)) : []),
    ...more,
  ]);
  return {
    text: [...(output ? [output] : []), ...notes].join('\n'),
    display: isRunning ? `Started ${id}` : output,
    isError: Boolean(exitCode),
    exitCode,
    outlasting: started.exited,
  };
}

function describeLeftovers(names: string[], adopted: BackgroundProcess | undefined): string | undefined {
  if (names.length === 0) return undefined;
  if (!adopted) return `Left ${names.join(', ')} running, which was ended: there are too many background processes`;
  return `Left ${names.join(', ')} running, now background process ${adopted.id}${describeRunning(adopted)}`;
}

function describeRunning({ ports, kept, sandboxed }: BackgroundProcess): string {
  return [
    ports.length > 0 && `, listening on port ${ports.join(', ')}`,
    '; use process_manage with that session_id',
    kept && `. It outlives this session, and writes to ${kept.file}`,
    sandboxed && ". Sandboxed commands can connect to it. For the user's browser, add publish: [PORT] to any command",
  ]
    .filter(Boolean)
    .join('');
}

function describeEnding(result: CommandResult, seconds: number): string | undefined {
  const { adopted } = result;
  const fate = adopted ? `goes on as background process ${adopted.id}${describeRunning(adopted)}` : 'was ended';
  switch (result.ending) {
    case 'exited':
      return result.exitCode === 0 ? undefined : `Exit code ${result.exitCode}`;
    case 'cancelled':
      return 'Cancelled before it finished';
    case 'timed-out':
      return `Timed out after ${seconds} s, and ${fate}`;
    case 'unanswered':
      return `It waited for input that the user did not give, and ${fate}`;
    case 'needs-input':
      return 'Ended before it finished';
  }
}

async function assertFolder(path: string, { workspace: { files, folder } }: ToolContext): Promise<void> {
  if (await files.isFolder(path)) return;
  const example = (await files.isFolder(folder)) ? `, such as ${folder}` : '';
  throw new Error(`Nothing ran: the folder ${path} does not exist. Set workdir to one that does${example}.`);
}
