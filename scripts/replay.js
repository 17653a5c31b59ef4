// npm run replay -- FOLDER [PATTERN]: plays recorded replies of model services to the built program, one session each,
// and compares what it makes of them with the folder's index.json. docs/models.md has the format.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

const PROGRAM = fileURLToPath(new URL('../bin/hermes-tui.js', import.meta.url));
const SEQUEL = 'The sequel.';

const frames = (...events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const CHAT_SEQUEL = { choices: [{ delta: { content: SEQUEL }, finish_reason: 'stop' }] };
/** By path: the answer to any request after the recorded one. */
const SEQUELS = {
  '/v1/messages': frames(
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: SEQUEL } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
    { type: 'message_stop' },
  ),
  '/v1/chat/completions': `data: ${JSON.stringify(CHAT_SEQUEL)}\n\ndata: [DONE]\n\n`,
  '/v1/responses': frames(
    { type: 'response.output_text.delta', output_index: 0, delta: SEQUEL },
    { type: 'response.completed', response: {} },
  ),
};

/** Runs one prompt in a throw-away home, against a server on loopback that answers with the recording. */
async function play(folder, { file, api, model, status, expected }) {
  const requests = [];
  async function answer(incoming, response) {
    if (incoming.method !== 'POST') return void response.writeHead(404).end();
    requests.push(await text(incoming));
    const isRecorded = requests.length === 1 || (expected.outcome === 'fails' && expected.kind !== 'rate_limit');
    const type = isRecorded && file.endsWith('.json') ? 'application/json' : 'text/event-stream';
    response.writeHead(isRecorded ? status : 200, { 'content-type': type });
    response.end(isRecorded ? readFileSync(join(folder, file)) : SEQUELS[incoming.url]);
  }
  const server = createServer((incoming, response) => void answer(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const home = mkdtempSync(join(tmpdir(), 'replay-'));
  try {
    const base_url = `http://127.0.0.1:${server.address().port}/v1`;
    const providers = { recorded: { base_url, api_mode: api, api_key: 'dummy-key-for-replay', model } };
    for (const name of ['.hermes', 'project']) mkdirSync(join(home, name));
    writeFileSync(join(home, '.hermes/config.yaml'), JSON.stringify({ model: { provider: 'recorded' }, providers }));
    // With no tool but the to-do list, no recorded call can touch anything.
    const args = [PROGRAM, '-z', 'Go on.', '--json', '--toolsets', 'todo'];
    const options = { cwd: join(home, 'project'), env: { HOME: home }, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, args, options);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const events = linesOf(stdout);
    const stored = events[0] && readFileSync(join(home, `.hermes/tui/sessions/${events[0].session_id}.jsonl`), 'utf8');
    return { code, stderr, events, requests, reply: linesOf(stored ?? '').find(({ type }) => type === 'assistant') };
  } finally {
    server.close().closeAllConnections();
    rmSync(home, { recursive: true, force: true });
  }
}

const linesOf = (jsonLines) =>
  jsonLines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const spaced = (words) => words.replace(/\s+/g, ' ').trim();

/** Each gives its checks, by what is wrong if one fails. */
const CHECKS = {
  completes({ expected }, { code, events, requests, reply = { content: [] } }) {
    const blocks = (kind) => reply.content.filter(({ type }) => type === kind);
    const joined = (kind) =>
      blocks(kind)
        .map((block) => block.text)
        .join('')
        .trim();
    const shown = events
      .filter(({ type }) => type === 'message.delta')
      .map(({ payload }) => payload.text)
      .join('');
    const { cost, ...usage } = reply.usage ?? {};
    const isSentBack = (form) => requests[1]?.includes(JSON.stringify(form).slice(1, -1));
    return {
      'it failed': code === 0,
      'it was asked again': requests.length === (expected.calls.length > 0 ? 2 : 1),
      'the stored text differs': joined('text') === expected.text.trim(),
      'the shown text differs': shown.replace(SEQUEL, '').trim() === expected.text.trim(),
      'the reasoning differs': spaced(joined('thinking')).startsWith(spaced(expected.reasoning_starts ?? '')),
      'the calls differ': isDeepStrictEqual(
        blocks('tool_call').map(({ id, name, input }, index) => ({ id: expected.calls[index]?.id && id, name, input })),
        expected.calls.map(({ id, name, input }) => ({ id, name, input })),
      ),
      'the usage differs': !expected.usage || isDeepStrictEqual(usage, expected.usage),
      'the cost differs': expected.stated_cost === undefined || cost === expected.stated_cost,
      'reasoning was not sent back': (expected.send_back ?? []).every((forms) => forms.some(isSentBack)),
    };
  },
  fails: ({ expected }, { code, stderr, events, requests }) => ({
    "the server's words are not shown": (stderr + JSON.stringify(events)).includes(
      spaced(expected.error).replace(/\.$/, ''),
    ),
    ...(expected.kind === 'rate_limit'
      ? { 'it was not tried again': code === 0 && requests.length === 2 }
      : {
          'it did not fail': code === 2,
          'it was tried again': new Set(requests).size === 1 && requests.length <= (expected.kind === 'auth' ? 2 : 1),
        }),
  }),
  recovers: (_, { code, requests }) => ({ 'the model was not asked again': code === 0 && requests.length === 2 }),
  either: ({ expected }, { code, stderr }) => ({
    'it neither went on nor said why': code === 0 || stderr.includes(expected.error),
  }),
};

const [folder, pattern = ''] = process.argv.slice(2);
if (!folder) {
  console.error('Give a folder of recordings that has an index.json.');
  process.exit(2);
}
const recordings = JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')).filter(({ file }) =>
  file.includes(pattern),
);
let right = 0;
for (const recording of recordings) {
  const seen = await play(folder, recording);
  const checks = Object.entries(CHECKS[recording.expected.outcome](recording, seen));
  const faults = checks.filter(([, holds]) => !holds).map(([fault]) => fault);
  if (faults.length === 0) right++;
  else console.log(`${recording.file}: ${faults.join('; ')}\n${seen.stderr}`.trim());
}
console.log(`${right} of ${recordings.length} read right`);
process.exitCode = right === recordings.length && right > 0 ? 0 : 1;
