import * as z from 'zod';
import type { Tool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import type { BackgroundProcess } from '../../workspace/background.js';
import { lenientObject } from '../input.js';
import { fitOutput } from './fit-output.js';
import { sandboxNotes } from './sandbox-notes.js';
import { secondsAllowed } from './terminal.js';

const DEFAULT_LINES = 200;
const LONGEST_DATA = 65_536;
/** For an answer to a line, unless the program asks for more or ends sooner. Keys without Enter get less. */
const ANSWER_S = { line: 5, keys: 0.5 };
const END_OF_INPUT = '\x04';

const input = lenientObject({
  action: z.enum(['list', 'poll', 'log', 'wait', 'kill', 'write', 'submit', 'close']),
  session_id: z.string().optional(),
  data: z.string().optional(),
  timeout: z.number().optional(),
  offset: z.number().optional(),
  limit: z.number().optional(),
});
type Input = z.output<typeof input>;

export const processManage: Tool<Input> = {
  name: 'process_manage',
  aliases: ['process'],
  description:
    'Manage a background process by session_id. poll: new output. log: lines by offset and limit. wait: until it ' +
    'ends, needs input or matches notify. write: type data, and get the answer; submit adds Enter; close sends EOF.',
  input,
  readOnly: false,
  summarize: ({ action, session_id, data }) => [action, session_id, data].filter(Boolean).join(' '),

  async prepare(given, context) {
    const { action, data = '' } = given;
    if (action === 'list') return { action: { kind: 'inspect' }, run: async () => ({ text: list(context) }) };
    const target = find(given.session_id, context);
    if (action !== 'write' && action !== 'submit' && action !== 'close') {
      return { action: { kind: 'inspect' }, run: () => inspect(target, given, context) };
    }

    const text = { write: data, submit: `${data}\n`, close: END_OF_INPUT }[action];
    if (!text) throw new Error('Give the data to write.');
    if (text.length > LONGEST_DATA) throw new Error(`data is over ${LONGEST_DATA} characters. Use a file instead.`);
    assertRunning(target);
    if (!target.takesInput)
      throw new Error(`Nothing was sent: ${target.id} has no input. Start it with background, without keep.`);
    return {
      action: { kind: 'input', text, process: target.command, sandboxed: target.sandboxed },
      async run() {
        assertRunning(target);
        if (action === 'close') target.closeInput();
        else target.write(text);
        const timeout = given.timeout ?? ANSWER_S[/[\r\n\x03\x04]/.test(text) ? 'line' : 'keys'];
        return inspect(target, { action: 'wait', timeout }, context);
      },
    };
  },
};

async function inspect(target: BackgroundProcess, given: Input, context: ToolContext): Promise<ToolResult> {
  if (given.action === 'kill') target.finish();
  if (given.action === 'wait') await target.wait(secondsAllowed(given.timeout, context) * 1000, context.signal);
  const output = given.action === 'log' ? page(target, given) : target.takeUnread().trimEnd() || '(no new output)';
  const lines = [await fitOutput(output, context), `[${target.status}]`];
  const hidden = target.sandboxed && context.terminals.hidden.explain(output);
  if (hidden) lines.push(`[${hidden}]`);
  if (target.sandboxed) lines.push(...sandboxNotes(output, Boolean(target.exitCode)).map((note) => `[${note}]`));
  return { text: lines.join('\n'), isError: context.signal.aborted };
}

/** Without an offset, the last lines. */
function page(target: BackgroundProcess, { offset, limit = 0 }: Input): string {
  const { lines, dropped } = target.log();
  const count = limit >= 1 ? Math.floor(limit) : DEFAULT_LINES;
  const start = Math.max(0, offset === undefined ? lines.length - count : Math.floor(offset) - dropped);
  const shown = lines.slice(start, start + count);
  const gone = dropped > 0 ? `; the first ${dropped} are no longer kept` : '';
  return [...shown, `[${shown.length} of ${dropped + lines.length} lines, from offset ${dropped + start}${gone}]`].join(
    '\n',
  );
}

function list({ terminals }: ToolContext): string {
  return terminals.background.map(({ status }) => status).join('\n') || 'There are no background processes.';
}

function find(id: string | undefined, context: ToolContext): BackgroundProcess {
  const found = context.terminals.background.find((each) => each.id === id);
  if (found) return found;
  const problem = id ? `There is no process ${id}; a resumed session has none.` : 'Give the session_id of a process.';
  throw new Error(`${problem}\n${list(context)}`);
}

function assertRunning({ isRunning, status }: BackgroundProcess): void {
  if (!isRunning) throw new Error(`Nothing was sent: ${status}.`);
}
