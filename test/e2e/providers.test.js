import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { KNOWN_PROVIDERS } from '#lib/config/providers/known-providers.js';
import { openSession } from '../support/engine.js';
import { image, png } from '../support/images.js';
import { call, fail, startModel, think } from '../support/model-server.js';
import { run } from '../support/program.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const LAB_KEY = 'dummy-key-of-the-lab';
const files = { 'shot.png': png(), 'notes.txt': 'NOTES', 'fake.png': 'text' };
const json = JSON.stringify;

/** Claude on one server, and the provider `lab` on another. */
async function twoProviders(t, { entry = `key_cmd: echo ${LAB_KEY}`, config = '' } = {}) {
  const lab = await startModel(t, [], { key: LAB_KEY, models: ['coder', 'poet'] });
  const yaml = `providers: {lab: {base_url: "${lab.url}/v1", model: coder, ${entry}}}\n${config}`;
  const world = await makeWorld(t, { files, home: { 'config.yaml': yaml } });
  return { world, lab, claude: world.model, read: (name) => readFileSync(join(world.hermesHome, name), 'utf8') };
}

t.test('a conversation moves between providers, with its images, and resumes there', async (t) => {
  const { world, lab, claude, read } = await twoProviders(t, {
    config: 'model_aliases: {big: {model: claude-opus-5-5, provider: anthropic}}',
  });
  const session = await openSession(t, world);
  claude.add([think('SIGNED'), call('read_file', { path: 'shot.png' })], 'One.');
  await session.turn('look');
  t.match(claude.requests[1].messages.at(-1).content[0].content[1], { source: { media_type: 'image/png' } });

  const { picker } = await session.request('slash.exec', { command: '/model' });
  t.match(
    picker.options.find(({ current }) => current),
    { label: 'claude-sonnet-5-6' },
  );
  t.match(await session.command('/model --refresh --provider lab'), '/model poet --provider lab');
  await t.rejects(session.command('/model x --provider nous'), /"nous" needs an OAuth login/);
  t.match(await session.command('/model coder --reasoning max'), /coder \(lab\).*nearest that coder has is high/);
  t.match(await session.command('/fast fast'), /no fast tier/);
  lab.add(
    fail(400, 'unknown reasoning_effort'),
    [think('PLAIN'), call('read_file', { path: 'notes.txt' }, 'functions.x:0')],
    'Two.',
  );
  t.match(await session.turn('again'), { text: 'Two.' });
  t.same(
    lab.requests.map((request) => request.reasoning_effort),
    ['high', undefined, undefined],
  );
  t.match(json(lab.requests[0]), 'data:image/png;base64');
  t.notMatch(json(lab.requests), 'SIGNED');

  await session.command('/model big');
  await session.command('/fast fast');
  await session.command('/model --provider lab');
  await session.command('/model big --once --reasoning low');
  claude.add('Three.');
  t.match(await session.turn('back'), { text: 'Three.' });
  t.match(claude.requests[2], { model: 'claude-opus-5-5', speed: 'fast', output_config: { effort: 'low' } });
  t.notMatch(json(claude.requests[2]), 'PLAIN');

  await session.engine.stop('SIGTERM');
  const resumed = await openSession(t, world, { resume: { latest: true } });
  t.match(resumed.snapshot.info, { model: 'coder', provider: 'lab', reasoning: 'high', fast: false });
  await resumed.command('/model poet --global');
  await resumed.command('/reasoning hide');
  t.match(read('config.yaml'), /provider: lab\s+default: poet[^]*show_reasoning: false/);
});

t.test('every provider takes a turn, on its own API and with its own key', async (t) => {
  const server = await startModel(t, [], { keyless: true });
  const providers = KNOWN_PROVIDERS.filter(({ cloud }) => !cloud);
  const variables = providers.flatMap(({ name, addressVariables, keyVariables }) => [
    [addressVariables[0], `${server.url}/v1${name === 'azure-foundry' ? '?api-version=1' : ''}`],
    ...keyVariables.slice(0, 1).map((variable) => [variable, `key-of-${name}`]),
  ]);
  const session = await openSession(t, await makeWorld(t, { env: Object.fromEntries(variables) }));
  const paths = {
    '/v1/messages': ['anthropic', 'minimax', 'minimax-cn', 'tencent-tokenplan'],
    '/v1/responses': ['openai', 'xai'],
    '/v1/chat/completions?api-version=1': ['azure-foundry'],
  };
  for (const { name, keyVariables } of providers) {
    await session.command(`/model some-model --provider ${name}`);
    server.add(`From ${name}.`);
    const { text } = await session.turn('go');
    const { url, headers } = server.requests.at(-1);
    const path = Object.keys(paths).find((each) => paths[each].includes(name)) ?? '/v1/chat/completions';
    const key = headers['api-key'] ?? headers.authorization?.replace('Bearer ', '');
    t.same([text, url, key], [`From ${name}.`, path, keyVariables[0] && `key-of-${name}`], name);
  }
});

t.test('a key_cmd is not waited for on account of what it leaves running', async (t) => {
  for (const [command, expected] of [
    [`sleep 100 >/dev/null & echo ${LAB_KEY}`, { code: 0, stdout: 'In.' }],
    [`sleep 100 & echo ${LAB_KEY}; exit`, { code: 0, stdout: 'In.' }],
    [`sleep 100 & echo ${LAB_KEY}; exit 3`, { code: 2, stderr: /exit status 3/ }],
    ['yes', { code: 2, stderr: /did not print just a key/ }],
  ]) {
    const { world, lab } = await twoProviders(t, { entry: `key_cmd: ${json(command)}` });
    lab.add('In.');
    t.match(await run(world, ['-z', 'go', '--provider', 'lab']), expected, command);
  }
});

t.test('a fallback takes over for one turn, in the open', async (t) => {
  const config = 'fallback_providers: [{provider: nous, model: x}, {provider: lab, model: coder}]';
  const { world, lab, claude } = await twoProviders(t, { config });
  const session = await openSession(t, world);
  claude.add(fail(403, 'not here'), 'Primary.');
  lab.add(call('read_file', { path: 'notes.txt' }), 'Spare.');
  t.match(await session.turn('one'), { text: 'Spare.' });
  t.match(session.notices(), [
    /claude-sonnet-5-6 failed: Access was denied/,
    /OAuth.*Using coder \(lab\) for this turn/,
  ]);
  t.match(await session.turn('two'), { text: 'Primary.' });
  const stored = readFileSync(join(world.hermesHome, `tui/sessions/${session.snapshot.session_id}.jsonl`), 'utf8');
  t.match(stored, /"model":"coder"[^]*"model":"claude-sonnet-5-6"/);
});

t.test("the key question names the provider's own variable, and a Hermes home is reported once", async (t) => {
  const { world, lab, read } = await twoProviders(t, { entry: 'key_env: LAB_KEY', config: 'tts: {voice: x}' });
  const session = await openSession(t, world, { provider: 'lab' });
  const { prompt_id, question } = await session.next('clarify.request');
  t.match(question, /lab API key.*as LAB_KEY/);
  t.match((await session.next('notice')).text, /Picked up: coder \(lab\).*\nNot used: the settings tts\./);
  await session.request('clarify.respond', { prompt_id, answer: LAB_KEY });
  lab.add('In.', 'Again.');
  t.match(await session.turn('go'), { text: 'In.' });
  t.equal(read('.env'), `LAB_KEY=${LAB_KEY}\n`);
  const later = await openSession(t, world, { provider: 'lab' });
  await later.turn('go');
  t.same(later.notices(), []);
});

t.test('attachments are checked, stored, handed back and resumed', async (t) => {
  const world = await makeWorld(t, { files, replies: [fail(404, 'no such model'), 'Seen.'] });
  const session = await openSession(t, world);
  const submit = (input_id, ...attachments) => session.request('prompt.submit', { text: 'see', input_id, attachments });
  await t.rejects(submit('a', { path: 'gone.png' }), /no such file/);
  await t.rejects(submit('a', { path: '.' }), /not a file/);
  await t.rejects(submit('a', { path: 'fake.png', mime: 'image/png' }), /not a PNG/);
  await submit('a', { path: 'notes.txt' }, { ...image(png(), 'image/jpeg'), name: 'remote' });
  await session.next('prompt.returned');
  await session.engine.stop('SIGTERM');

  const resumed = await openSession(t, world, { resume: { latest: true } });
  const [{ text, attachments }] = resumed.snapshot.unsent;
  await resumed.request('prompt.submit', { text, attachments, input_id: 'b' });
  await resumed.next('message.complete');
  t.match(world.model.requests[1].messages[0].content, [
    { source: { media_type: 'image/png' } },
    { text: /notes.txt">\nNOTES/ },
  ]);
  const { messages } = await resumed.request('session.resume');
  t.equal(messages.find(({ role }) => role === 'user').text, 'see\n[file: notes.txt]\n[image: remote]');
});

t.test('the flags reach a one-shot run', async (t) => {
  const { world, lab } = await twoProviders(t);
  lab.add(call('read_file', { path: 'notes.txt' }));
  const flags = ['--provider', 'lab', '--reasoning', 'low', '--max-turns', '1', '--image', 'shot.png'];
  t.match(await run(world, ['-z', 'see', ...flags]), { code: 2, stderr: /Stopped after 1 round of/ });
  t.match(lab.requests[0], {
    model: 'coder',
    reasoning_effort: 'low',
    messages: { 1: { content: [{ type: 'image_url' }] } },
  });
});

t.test('/image holds a file for the next message', async (t) => {
  const world = await makeWorld(t, { files, replies: ['A dot.'] });
  const app = await launch(t, world);
  app.type('/image shot.png\r');
  await app.sees('Attached: shot.png');
  await app.ask('what is it');
  await app.sees('[image: shot.png]', 'A dot.');
  app.type('/image fake.png\r');
  await app.sees('not a PNG');
  await app.seesNo('Attached');
  t.equal(world.model.requests[0].messages[0].content[0].type, 'image');
});
