import * as z from 'zod';
import type { Tool, ToolContext, ToolResult } from '../agent/tool.js';
import { type CommandResult, runCommand } from '../exec/command.js';
import { statIfPresent } from './files.js';
import { lenientObject } from './input.js';
import { assertStillLeadsTo, resolvePath } from './paths.js';

// Timers overflow past 24 days.
const LONGEST_TIMEOUT_S = 2_000_000;

const input = z.preprocess(
  (given, check) => {
    if (typeof given === 'object' && given && 'background' in given && /^true$/i.test(String(given.background))) {
      check.addIssue(
        'Background processes are not supported. Start, use and stop the process within one command, as in ' +
          '"server & sleep 1; curl localhost:8000", or raise timeout.',
      );
    }
    return given;
  },
  lenientObject({
    command: z.string(),
    timeout: z.number().optional().describe('Seconds; raise it for work that takes minutes'),
    workdir: z.string().optional().describe('Folder for this call only'),
  }),
);

export const terminal: Tool<z.output<typeof input>> = {
  name: 'terminal',
  description:
    'Run a bash command; returns its output and any failing exit code. Each call is a new shell: `cd` carries ' +
    'over, variables do not. Nobody can type, so pass non-interactive flags. Processes left running are ended when ' +
    'the command ends. Long output keeps its start and end. To read, search and edit files, use the file tools.',
  input,
  readOnly: false,
  summarize: ({ command }) => command,

  async prepare({ command, timeout = 0, workdir }, context) {
    if (!command.trim()) throw new Error('The command is empty.');
    if (command.includes('\0')) throw new Error("A command cannot contain a NUL character. Use printf '\\0'.");
    const { settings, env, signal } = context;
    const seconds = timeout > 0 ? Math.min(timeout, LONGEST_TIMEOUT_S) : settings['terminal.timeout'];
    const folder = workdir || context.cwd;
    const cwd = await resolvePath(folder, context);
    await assertFolder(cwd, context);

    return {
      action: { kind: 'command', command, cwd },
      async run({ onOutput }) {
        await assertStillLeadsTo(folder, cwd, context);
        await assertFolder(cwd, context);
        const maxBytes = settings['tool_output.max_bytes'];
        const result = await runCommand({ command, cwd, env, timeoutMs: seconds * 1000, maxBytes, signal, onOutput });
        return report(result, seconds, await nextFolder(result, cwd, context));
      },
    };
  },
};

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

function report(result: CommandResult, seconds: number, { cwd, note }: NextFolder): ToolResult {
  const output = result.output.replace(/\n$/, '');
  const exitCode = result.ending === 'exited' ? result.exitCode : undefined;
  const notes = [describeEnding(result, seconds), note].filter(Boolean).map((line) => `[${line}]`);
  return {
    text: [output || '(no output)', ...notes].join('\n'),
    // The tool log shows an exit code by itself.
    display: exitCode === undefined ? undefined : output,
    isError: exitCode !== 0,
    exitCode,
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
      return `Timed out after ${seconds} s and was ended. Raise timeout if it is slow; if it waits for input, avoid that`;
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
