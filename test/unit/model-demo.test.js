import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { DEMO_FILES, demoModel } from '#lib/engine/models/demo/demo.js';
import { clientOf, user } from '../support/model-client.js';
import { scratch, writeFiles } from '../support/scratch.js';

// The script streams at reading pace, so the stories run side by side.
t.jobs = 6;

/** The demo project, with plain versions of the tools. */
function openDemo(t) {
  const folder = scratch(t);
  writeFiles(folder, DEMO_FILES);
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const tools = {
    read_file: ({ path }) => ({ text: read(path) }),
    search_files: ({ pattern }) => ({ text: new RegExp(pattern).exec(read('test/cart.test.js'))[0] }),
    patch({ path, old_string: before, new_string: after }) {
      writeFileSync(join(folder, path), read(path).replace(before, after));
      return { text: 'Edited.' };
    },
    terminal({ command }) {
      const options = { cwd: folder, env: {}, encoding: 'utf8' };
      const { stdout, status } = spawnSync(process.execPath, command.split(' ').slice(1), options);
      return { text: stdout, isError: status !== 0 };
    },
  };
  const messages = [];
  /** Plays one turn. An override that returns nothing is an interrupt. */
  async function send(text, overrides) {
    messages.push(user(text));
    const called = [];
    for (;;) {
      const { ask, events } = clientOf({ model: demoModel() });
      const { content, stopReason } = await ask(messages);
      messages.push({ role: 'assistant', content });
      if (stopReason === 'end') return { called, said: events.map((event) => event.text).join('') };
      for (const { id, name, input } of content.filter(({ type }) => type === 'tool_call')) {
        called.push(name);
        const result = { ...tools, ...overrides }[name](input);
        if (!result) return { called };
        messages.push({ role: 'tool', callId: id, isError: false, ...result });
      }
    }
  }
  return { tools, messages, send };
}

const denied = () => ({ text: 'The user said no.', isError: true });

t.test('the script fixes the one failing test', async (t) => {
  const { tools, messages, send } = openDemo(t);
  t.match(tools.terminal({ command: 'node --test' }), { isError: true, text: /fail 1\b/ });
  const { called, said } = await send('Fix the failing test');
  t.same(called, ['search_files', 'read_file', 'patch', 'terminal']);
  t.match(messages[1].content, [{ type: 'thinking' }, { text: 'I am a script' }]);
  t.match(said, 'all 3 tests pass');
  t.match(await send('Write a poem'), { called: { length: 0 }, said: 'only a script' });
});

t.test('a denied edit ends the turn', async (t) => {
  const { called, said } = await openDemo(t).send('go', { patch: denied });
  t.notOk(called.includes('terminal'));
  t.match(said, /not made.*The user said no/s);
});

t.test('a denied test run is not called a success', async (t) => {
  t.match((await openDemo(t).send('go', { terminal: denied })).said, 'untested');
});

t.test('a failed test run is not called a success', async (t) => {
  t.match((await openDemo(t).send('go', { patch: () => ({ text: 'Edited.' }) })).said, 'still fail (1 of them)');
});

t.test('an edit that was made but never answered is not made twice', async (t) => {
  const { tools, send } = openDemo(t);
  await send('go', { patch: (input) => void tools.patch(input) });
  const { called, said } = await send('go on');
  t.same(called, ['search_files', 'read_file', 'terminal']);
  t.match(said, 'all 3 tests pass');
});

t.test('the stream stops on an abort', async (t) => {
  const controller = new AbortController();
  const reason = new Error('stop');
  const options = { signal: controller.signal, onEvent: () => controller.abort(reason) };
  const outcome = demoModel().stream({ system: '', tools: [], messages: [user('go')] }, options);
  t.equal(await outcome.catch((error) => error), reason);
});
