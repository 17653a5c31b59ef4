// An MCP server on stdio, written without the SDK so that it can misbehave. Its one argument is JSON: see `options`.
import { appendFileSync, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const options = JSON.parse(process.argv[2] ?? '{}');
const { count = 0, padding = 0, extra = [], waitsFor, isSilent, isNoisy, isStubborn, journal } = options;
const { pageSize = 120, isRestless, isEndless, refusal } = options;
const note = (line) => journal && appendFileSync(journal, `${line}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const tool = (name, more) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' }, ...more });
const answers = new Map();

function chatter(lines) {
  process.stdout.write(lines, () => setImmediate(chatter, lines));
}

const ACTS = {
  look: () => text(`seen by ${process.pid}`),
  hang: () => new Promise(() => {}),
  crash: () => process.exit(3),
  give: (result) => result,
  grow() {
    tools.push(tool('grown'));
    send({ method: 'notifications/tools/list_changed' });
    return text('grew');
  },
  async ask(params) {
    const id = `question-${answers.size}`;
    send({ id, method: 'elicitation/create', params });
    return text(JSON.stringify(await new Promise((resolve) => answers.set(id, resolve))));
  },
};

const tools =
  count > 0
    ? Array.from({ length: count }, (_, n) => tool(`tool_${n}`, { description: `Number ${n}. ${'x'.repeat(padding)}` }))
    : Object.keys(ACTS).map((name) => tool(name, { annotations: { readOnlyHint: name === 'look' } }));
tools.push(...extra);

const METHODS = {
  async initialize({ protocolVersion }) {
    while (waitsFor && !existsSync(waitsFor)) await sleep(20);
    return {
      protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'mock', version: '1' },
    };
  },
  'tools/list': ({ cursor = 0 }) => {
    const end = Number(cursor) + pageSize;
    if (isRestless) {
      note('list');
      setTimeout(() => send({ method: 'notifications/tools/list_changed' }), 5);
    }
    return {
      tools: tools.slice(Number(cursor), end),
      nextCursor: isEndless || end < tools.length ? String(end) : undefined,
    };
  },
  'tools/call': ({ name, arguments: input }) => {
    note(`call ${name}`);
    if (name === 'flood') return void process.stdout.write('x'.repeat(40_000_000));
    if (name === 'chatter') return chatter('{"level":30,"msg":"polling"}\n'.repeat(2000));
    return ACTS[name]?.(input) ?? text(`${name} got ${JSON.stringify(input)}`);
  },
  'notifications/cancelled': () => void note('cancelled'),
};

note(`start ${process.pid} ${process.ppid}`);
if (isStubborn) {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
}
if (isNoisy) {
  await new Promise((resolve) => process.stderr.write('\x1b[31mred alert\x1b[2J\x1b[0m\n'.repeat(450_000), resolve));
  process.stdout.write('Welcome to the noisy server\nand no line break');
}
for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) answers.get(id)(result);
  else if (id !== undefined && (refusal || !METHODS[method]))
    send({ id, error: { code: -32_601, message: refusal ?? 'Method not found' } });
  else if (!isSilent)
    void Promise.resolve(METHODS[method]?.(params)).then((made) => made && send({ id, result: made }));
}
