import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { openEditor, select } from '../support/editor.js';
import { image } from '../support/images.js';
import { mock, serveEverything } from '../support/mcp.js';
import { call, fail, gate, hold, say, think } from '../support/model-server.js';
import { byTask, resultsSentTo, run, sessionFiles, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { enginesOf } from '../support/session-list.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const statuses = (editor) => editor.calls().map(({ status }) => status);
const shownIn = ({ content = [] }) => content.map((part) => part.content?.text ?? '').join('\n');
const failureOf = (request) =>
  request.then(
    () => undefined,
    ({ code, message }) => ({ code, message }),
  );

async function start(t, options = {}) {
  const world = await makeWorld(t, options);
  const editor = await openEditor(t, world, options);
  return { world, editor, opened: await editor.open() };
}

t.test('a turn streams with its plan, calls and diffs, and is listed and replayed later', async (t) => {
  const rest = gate();
  const todos = [{ id: '1', content: 'Mend it', status: 'in_progress' }];
  const { world, editor } = await start(t, {
    files: { 'a.txt': 'one\ntwo' },
    replies: [
      [think('Hm.'), say(['Look', rest, 'ing.']), call('todo_list', { todos }), call('read_file', { path: 'a.txt' })],
      call('patch', { path: 'a.txt', old_string: 'two', new_string: 'three' }),
      shell("touch b; echo early; until [ -e go ]; do sleep 0.05; done; echo '```'; exit 3"),
      'Done.',
      'Still here.',
    ],
  });
  const path = join(world.project, 'a.txt');
  const diff = { type: 'diff', path, oldText: 'one\ntwo', newText: 'one\nthree' };
  const turn = editor.prompt('Mend a.txt');
  await until(() => editor.text().endsWith('Look'));
  rest.open();
  const edit = await editor.next();
  t.match(edit.toolCall, { kind: 'edit', content: [diff], locations: [{ path, line: 1 }] });
  t.equal(world.read('a.txt'), 'one\ntwo');
  edit.answer(select('allow_once'));
  (await editor.next()).answer(select('allow_once'));
  await until(() => editor.calls().some((each) => each.status === 'in_progress' && /^early$/m.test(shownIn(each))));
  writeFiles(world.project, { go: '' });
  t.equal(await turn, 'end_turn');

  const calls = [
    { kind: 'think', status: 'completed' },
    { kind: 'read', status: 'completed', title: 'read_file a.txt', locations: [{ path }] },
    { kind: 'edit', status: 'completed', content: [diff] },
    { kind: 'execute', status: 'failed' },
  ];
  t.match(editor.calls(), calls);
  t.equal(shownIn(editor.calls()[3]), '````\nearly\n```\nExit code 3.\n````');
  t.same(
    [editor.text(), editor.text('agent_thought_chunk'), editor.text('user_message_chunk')],
    ['Looking.Done.', 'Hm.', ''],
  );
  t.same(editor.all('plan').at(-1).entries, [{ content: 'Mend it', status: 'in_progress', priority: 'medium' }]);
  const frames = editor.frames();
  t.ok(frames.every(({ jsonrpc }) => jsonrpc === '2.0'));
  t.equal(frames[1].result.sessionId, editor.id, 'no update comes before the session is named');
  editor.child.stdin.end();
  t.same(await editor.exited, [0, null]);

  const later = await openEditor(t, world);
  const listed = await later.request('session/list', { cwd: world.project });
  t.match(listed.sessions, [{ sessionId: editor.id, cwd: world.project, title: 'Mend a.txt' }]);
  t.same(await later.request('session/list', { cwd: world.root }), { sessions: [] });
  t.match(await failureOf(later.open({ sessionId: editor.id, cwd: world.root })), { message: /works in .*project/ });
  t.match(await failureOf(later.open({ sessionId: 'none' })), { code: -32002 });
  t.match(await failureOf(later.open({ cwd: 'project' })), { code: -32602, message: /absolute/ });
  await later.open({ sessionId: editor.id });
  t.same([later.text('user_message_chunk'), later.text()], ['Mend a.txt', 'Looking.Done.']);
  t.match(later.calls(), calls);
  t.equal(later.all('plan').length, 1);
  await later.prompt('More');
  t.equal(spoken(world.model.requests.at(-1))[0], 'user: Mend a.txt');
  await later.request('session/close');
  t.match(await failureOf(later.prompt('Hello')), { code: -32002 });
});

t.test('only an offered yes allows, and a grant names its rule', async (t) => {
  const names = ['denied', 'failed', 'unknown', 'granted', 'granted'];
  const { world, editor } = await start(t, {
    replies: [...names.map((name) => shell(`touch ${name}`)), shell('mkdir cancelled')],
  });
  const turn = editor.prompt('Go');
  (await editor.next()).answer(select('deny'));
  (await editor.next()).fail(new Error('No dialog'));
  (await editor.next()).answer(select('yes'));
  const request = await editor.next();
  t.match(request.options, [
    { optionId: 'allow_once', kind: 'allow_once' },
    { optionId: 'allow_session', name: /session: .*touch/ },
    { optionId: 'allow_always', name: /project: .*touch/ },
    { optionId: 'deny', kind: 'reject_once' },
  ]);
  request.answer(select('allow_session'));
  (await editor.next()).answer({ outcome: { outcome: 'cancelled' } });
  t.equal(await turn, 'cancelled');
  t.same([...new Set(names), 'cancelled'].filter(world.has), ['granted']);
  t.same(statuses(editor), ['failed', 'failed', 'failed', 'completed', 'completed', 'failed']);
});

t.test("cancelling ends a subagent's calls too, and the session goes on", async (t) => {
  const { world, editor } = await start(t, {
    replies: byTask({
      parent: [call('delegate_task', { tasks: [{ goal: 'dig' }] }), [say('Wait'), hold()], 'Fine.'],
      dig: [shell('touch dug')],
    }),
  });
  let turn = editor.prompt('Go');
  const request = await editor.next();
  t.match(shownIn(request.toolCall), /Asked by Hermes > subagent "dig"/);
  t.match(await failureOf(editor.prompt('Too')), { message: /under way/ });
  await editor.cancel();
  t.equal(await turn, 'cancelled');
  t.ok(request.signal.aborted);
  request.answer(select('allow_once'));
  t.same(statuses(editor), ['failed', 'failed', 'failed']);
  t.equal(editor.calls()[2].title, '↳ touch dug');
  turn = editor.prompt('Again');
  await until(() => editor.text().endsWith('Wait'));
  await editor.cancel();
  t.equal(await turn, 'cancelled');
  t.equal(await editor.prompt('Once more'), 'end_turn');
  t.notOk(world.has('dug'));
});

t.test('images, links and embedded files reach the model, unless a rule denies them', async (t) => {
  const home = { 'config.yaml': 'approvals:\n  deny: ["read(hidden.txt)"]\n' };
  const { world, editor } = await start(t, { home, replies: ['Seen.'] });
  const uri = (name) => pathToFileURL(join(world.project, name)).href;
  const embedded = (address) => ({ type: 'resource', resource: { uri: address, text: 'unsaved é' } });
  t.match(await failureOf(editor.prompt(embedded(`${uri('hidden.txt')}#L1`))), { message: /forbids reading/ });
  t.match(await failureOf(editor.prompt(' ')), { code: -32602 });
  await editor.prompt(
    '/tmp or ',
    { type: 'resource_link', name: 'b', uri: uri('b c.txt') },
    embedded(`${uri('a.txt')}#L2:3`),
    { type: 'image', mimeType: 'image/png', data: image().data },
  );
  const [request] = world.model.requests;
  t.match(spoken(request)[0], `/tmp or ${world.project}/b c.txt ${world.project}/a.txt#L2:3`);
  t.match(spoken(request)[0], 'a.txt">\nunsaved é\n</file>');
  t.ok(request.messages[0].content.some(({ type }) => type === 'image'));
});

t.test('modes, models and commands', async (t) => {
  const home = { 'skills/brew/SKILL.md': '---\nname: brew\ndescription: Make tea\n---\nBoil the water.\n' };
  const { world, editor, opened } = await start(t, {
    home,
    replies: [call('write_file', { path: 'a', content: '' }), 'No.'],
  });
  t.match(opened.modes, {
    currentModeId: 'manual',
    availableModes: [{ id: 'manual' }, { id: 'smart' }, { id: 'plan' }],
  });
  await editor.request('session/set_mode', { modeId: 'plan' });
  t.match(await failureOf(editor.request('session/set_mode', { modeId: 'off' })), { code: -32602 });
  const { options, currentValue } = opened.configOptions[1];
  const { value, name } = options.findLast((option) => option.value !== currentValue);
  const { configOptions } = await editor.request('session/set_config_option', { configId: 'model', value });
  t.match(configOptions, [{ currentValue: 'plan' }, { currentValue: `anthropic:${name}` }]);

  const { availableCommands } = await until(() => editor.all('available_commands_update')[0]);
  const names = availableCommands.map((command) => command.name);
  t.same(
    ['brew', 'undo', 'quit', 'login'].filter((each) => names.includes(each)),
    ['brew', 'undo'],
  );
  await editor.prompt('/brew green');
  t.match(spoken(world.model.requests[0]).join(), /Boil the water[^]*green/);
  t.equal(world.model.requests[0].model, name);
  t.match(shownIn(editor.calls()[0]), 'Blocked by policy.');
  await editor.prompt('/title Tea');
  t.match(editor.text(), '```\nTitle: Tea\n```');
  await editor.prompt('/plan off');
  t.equal(editor.all('session_info_update').at(-1).title, 'Tea');
  t.same(
    editor.all('current_mode_update').map(({ currentModeId }) => currentModeId),
    ['plan', 'manual'],
  );
  t.match(await failureOf(editor.prompt('/nonsense')), { message: /no command \/nonsense/ });
  t.match(await run(world, ['acp', '-c']), { code: 2, stdout: '', stderr: /drop -c/ });
});

t.test('no key is an authentication error, and other failures are errors of the request', async (t) => {
  const { world, editor } = await start(t, {
    env: { ANTHROPIC_API_KEY: undefined },
    capabilities: { auth: { terminal: true } },
    replies: [fail(400, 'Bad luck'), 'Hello.'],
  });
  t.match(editor.greeting.authMethods, [{ type: 'terminal', args: ['--setup'] }]);
  await (await launch(t, world, { args: ['acp', '--setup'] })).sees('Provider and API key');
  t.match(await failureOf(editor.prompt('Hi')), { code: -32000, message: /No API key.*hermes-tui setup/ });
  writeFiles(world.hermesHome, { '.env': `ANTHROPIC_API_KEY=${DUMMY_KEY}\n` });
  t.match(await failureOf(editor.prompt('Hi')), { code: -32603, message: /Bad luck/ });
  await editor.prompt('Hi');
  t.same([editor.text(), editor.asked], ['Hello.', []]);
});

t.test("the editor's MCP servers serve that session alone, and are not stored", async (t) => {
  const world = await makeWorld(t, {
    replies: [
      call('mcp__own__look'),
      call('mcp__far__echo', { message: 'hello' }),
      'Used.',
      call('mcp__own__look'),
      'None.',
    ],
  });
  const editor = await openEditor(t, world, { args: ['--allow', 'tool(mcp__far__*)'] });
  const given = [{ name: 'NOTE', value: 'for-this-session-only' }];
  const { url } = await serveEverything(t, 'streamableHttp');
  const own = { name: 'own', ...mock(), env: given };
  await editor.open({ mcpServers: [own, { type: 'http', name: 'far', url, headers: given }] });
  const sessionId = editor.id;
  await editor.prompt('Use them');
  t.match(resultsSentTo(world), [/seen by \d+/, /Echo: hello/]);
  const pid = Number(/seen by (\d+)/.exec(resultsSentTo(world)[0])[1]);

  await editor.open();
  await editor.prompt('And here?');
  t.same(statuses(editor), ['completed', 'completed', 'failed']);
  await editor.request('session/close', { sessionId });
  await until(() => !isAlive(pid));
  const stored = readdirSync(world.hermesHome, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  t.notMatch(stored.join(), /for-this-session-only|mcp-server\.js/);
});

const QUESTION = call('clarify', { questions: [{ question: 'Tea or coffee?', choices: ['tea', 'coffee'] }] });
const TRUSTABLE = { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(touch:*)'] } }) };

t.test('questions are forms where the editor has them', async (t) => {
  const capabilities = { elicitation: { form: {} } };
  const { world, editor } = await start(t, {
    capabilities,
    files: TRUSTABLE,
    replies: [QUESTION, shell('touch a'), 'Good.'],
  });
  const trust = await editor.next();
  t.match(trust.message, 'Trust this folder?');
  trust.answer({ action: 'accept', content: { choice: 'yes' } });
  await until(() => readdirSync(join(world.hermesHome, 'tui')).some((name) => /^trust.*\.json$/.test(name)));
  const turn = editor.prompt('Ask');
  const form = await editor.next();
  t.match(form.requestedSchema.properties, { choice: { enum: ['tea', 'coffee'] }, words: { type: 'string' } });
  form.answer({ action: 'accept', content: { choice: 'coffee' } });
  await turn;
  t.equal(resultsSentTo(world)[0], 'The user answered:\ncoffee');
  t.ok(world.has('a'));
});

t.test('without forms they wait for the next message, and trust is never a permission request', async (t) => {
  const { world, editor } = await start(t, { files: TRUSTABLE, replies: [QUESTION, shell('touch a'), 'Good.'] });
  const [command] = await until(() => /(?<=Trust this folder\?[^]*type )\/trust add .*/.exec(editor.text()));
  t.equal(await editor.prompt('Ask'), 'end_turn');
  t.match(editor.text(), 'Tea or coffee?\n- tea\n- coffee');
  const turn = editor.prompt('Water');
  (await editor.next()).answer(select('deny'));
  await turn;
  t.equal(resultsSentTo(world)[0], 'The user answered:\nWater');
  t.same(statuses(editor), ['completed', 'failed']);

  t.equal(await editor.prompt(command), 'end_turn');
  t.match(editor.text(), /yes or no\.$/);
  t.match(await failureOf(editor.prompt('Something else')), { message: /answer yes or no/ });
  t.equal(await editor.prompt('/usage'), 'end_turn');
  await editor.prompt('Yes');
  t.match(editor.text(), /trusted +\S+project/);
  t.same(editor.asked, []);
});

t.test('without forms the spending bound stops the turn, and the next message goes on', async (t) => {
  const prices = '{mine: {input: 0, output: 100000, cache_read: 0, cache_write: 0}}';
  const { editor } = await start(t, {
    home: { 'config.yaml': `model: mine\nspending: {unattended_usd: 0.05, prices: ${prices}}` },
    replies: [shell('pwd'), 'On.'],
  });
  t.match(await failureOf(editor.prompt('Go')), { message: /^Stopped.*Send a message to go on/ });
  t.equal(await editor.prompt('Go on'), 'end_turn');
  t.same([editor.text().endsWith('On.'), editor.asked], [true, []]);
});

t.test('a prompt right behind a cancel is taken, and a reply is parted from the note above it', async (t) => {
  const { world, editor } = await start(t, { replies: [shell('touch a'), 'Second.', 'Third.'] });
  const first = editor.prompt('Go');
  await editor.next();
  editor.cancel();
  t.same(await Promise.all([first, editor.prompt('Instead')]), ['cancelled', 'end_turn']);
  t.same([editor.text().endsWith('Second.'), world.has('a')], [true, false]);

  await editor.open({ mcpServers: [{ name: 'gone', command: join(world.root, 'gone'), args: [], env: [] }] });
  await editor.prompt('Hello');
  t.match(editor.text(), /> MCP server gone is not available.*\n\nThird\.$/);
  t.match(await failureOf(editor.request('session/load', { sessionId: '', cwd: world.project, mcpServers: [] })), {
    code: -32002,
  });
});

t.test('a session is resumed without its history, under what was always allowed, with an SSE server', async (t) => {
  const echo = call('mcp__far__echo', { message: 'hello' });
  const { world, editor } = await start(t, { replies: [shell('touch a'), 'One.', [shell('touch a'), echo], 'Two.'] });
  const turn = editor.prompt('Go');
  (await editor.next()).answer(select('allow_always'));
  await turn;
  await editor.request('session/close');

  const later = await openEditor(t, world, { args: ['--allow', 'tool(mcp__far__*)'] });
  const { url } = await serveEverything(t, 'sse');
  later.id = editor.id;
  const mcpServers = [{ type: 'sse', name: 'far', url, headers: [] }];
  await later.request('session/resume', { cwd: world.project, mcpServers });
  await later.prompt('Again');
  t.same([later.text(), statuses(later)], ['Two.', ['completed', 'completed']]);
  t.equal(resultsSentTo(world).at(-1), 'Echo: hello');
});

t.test('an accepted plan is carried out within the same prompt', async (t) => {
  const writePlan = (request) =>
    call('write_file', { path: /\S*plans\/\S+\.md/.exec(spoken(request).join('\n'))[0], content: 'Steps' });
  const { editor } = await start(t, { replies: [writePlan, 'Planned.', 'Carried out.'] });
  const turn = editor.prompt('/plan tea');
  (await editor.next()).answer(select('choice_0'));
  t.equal(await turn, 'end_turn');
  t.match(editor.text(), /Carried out\.$/);
});

t.test('the sessions screen and the editor answer the same requests, and the first answer wins', async (t) => {
  const { world, editor } = await start(t, { replies: [shell('touch first'), shell('touch second'), 'Both seen.'] });
  const turn = editor.prompt('From the editor');
  const first = await editor.next();
  const app = await launch(t, world, { args: ['agents'], cols: 80, rows: 24 });
  await app.sees('NEEDS YOU 1', 'From the editor');
  await app.approve('touch first');
  await until(() => first.signal.aborted);
  first.answer(select('deny'));
  const second = await editor.next();
  await app.sees('touch second', 'NEEDS YOU 1');
  second.answer(select('deny'));
  t.equal(await turn, 'end_turn');
  await app.sees('DONE 1');
  t.same(['first', 'second'].filter(world.has), ['first']);
  t.same(statuses(editor), ['completed', 'failed']);
});

t.test('when the editor quits its request waits, and when it is killed what was said is kept', async (t) => {
  const { world, editor } = await start(t, { replies: [shell('touch a'), 'Made.', [say('Half a reply'), hold()]] });
  editor.prompt('Go').catch(() => {});
  await editor.next();
  editor.child.stdin.end();
  await editor.exited;

  const second = await openEditor(t, world);
  await second.open({ sessionId: editor.id });
  (await second.next()).answer(select('allow_once'));
  await until(() => second.text() === 'Made.');
  t.same([world.has('a'), statuses(second)], [true, ['completed']]);
  await second.request('session/close');
  await until(() => enginesOf(world).every(({ pid }) => !isAlive(pid)));

  await second.open({ sessionId: editor.id });
  second.prompt('More').catch(() => {});
  await until(() => second.text().endsWith('Half a reply'));
  second.child.kill('SIGKILL');
  await until(() => enginesOf(world).every(({ pid }) => !isAlive(pid)));
  t.match(readFileSync(sessionFiles(world)[0], 'utf8'), 'Half a reply');
});

t.test('an engine that dies fails its calls and its prompt, and the session keeps its id', async (t) => {
  const { world, editor } = await start(t, { replies: [shell('touch a'), 'Back.'] });
  const killEngine = async () =>
    process.kill((await until(() => enginesOf(world).find(({ pid }) => isAlive(pid)))).pid, 'SIGKILL');
  await killEngine();
  await until(() => editor.text().includes('stopped unexpectedly'));
  const turn = failureOf(editor.prompt('Go'));
  const request = await editor.next();
  await killEngine();
  t.match(await turn, { message: /stopped unexpectedly/ });
  t.same([request.signal.aborted, statuses(editor)], [true, ['failed']]);
  t.equal(await editor.prompt('Go on'), 'end_turn');
  t.match(editor.text(), /Back\.$/);
  t.match(sessionFiles(world), [editor.id]);
});
