import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import { endEnginesAfter } from './session-list.js';
import { until } from './wait.js';
import { PROGRAM } from './world.js';

export const select = (optionId) => ({ outcome: { outcome: 'selected', optionId } });

/** The built program under the SDK's own client. Each request to the editor waits in `asked` for its `answer`. */
export async function openEditor(t, world, { capabilities = {}, args = [] } = {}) {
  // Not in the project: an editor starts it anywhere.
  const child = spawn(process.execPath, [PROGRAM, 'acp', ...args], { cwd: world.root, env: world.env });
  const exited = once(child, 'exit');
  t.teardown(() => child.kill() && exited);
  endEnginesAfter(t, world);
  const [updates, asked, chunks] = [[], [], []];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  const ask = ({ params, signal }) => new Promise((answer, fail) => asked.push({ ...params, signal, answer, fail }));
  const { agent } = client()
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', ask)
    .onRequest('elicitation/create', ask)
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));

  const editor = {
    child,
    exited,
    updates,
    asked,
    greeting: await agent.request('initialize', { protocolVersion: 1, clientCapabilities: capabilities }),
    /** All of standard output. */
    frames: () =>
      Buffer.concat(chunks)
        .toString()
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    request: (method, params) => agent.request(method, { sessionId: editor.id, ...params }),
    async open(params = {}) {
      const method = params.sessionId ? 'session/load' : 'session/new';
      const opened = await agent.request(method, { cwd: world.project, mcpServers: [], ...params });
      editor.id = params.sessionId ?? opened.sessionId;
      return opened;
    },
    async prompt(...blocks) {
      const prompt = blocks.map((text) => (typeof text === 'string' ? { type: 'text', text } : text));
      return (await editor.request('session/prompt', { prompt })).stopReason;
    },
    cancel: () => agent.notify('session/cancel', { sessionId: editor.id }),
    next: () =>
      until(
        () => asked.shift(),
        () => `a request, after ${JSON.stringify(updates.slice(-3))}`,
      ),
    all: (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind),
    text: (kind = 'agent_message_chunk') =>
      editor
        .all(kind)
        .map(({ content }) => content.text)
        .join(''),
    /** Each as its updates have left it. */
    calls: () =>
      editor
        .all('tool_call')
        .map(({ toolCallId }) => Object.assign({}, ...updates.filter((update) => update.toolCallId === toolCallId))),
  };
  return editor;
}
