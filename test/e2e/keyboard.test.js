import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { configure, journalOf, mock } from '../support/mcp.js';
import { call, gate, hold, say } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const sentText = ({ messages }) =>
  messages
    .at(-1)
    .content.map(({ text }) => text)
    .join('');

for (const key of ['Esc', 'Ctrl+C']) {
  t.test(`${key} stops a sleeping command, one that ignores signals and a hung MCP call, all at once`, async (t) => {
    const commands = ['echo $$ > sleeper; sleep 300', "trap '' INT TERM HUP; echo $$ > stubborn; sleep 300"];
    const calls = [...commands.map((command) => call('terminal', { command })), call('mcp__slow__hang')];
    // Commands of one reply run in turn, so each call has a subagent of its own.
    const tasks = calls.map((_, index) => ({ goal: `Task ${index}` }));
    const world = await makeWorld(t, { replies: [call('delegate_task', { tasks }), ...calls] });
    configure(world, { slow: mock({ journal: 'journal' }) });
    const app = await launch(t, world, { args: ['--yolo'] });
    await until(() => journalOf(world).length > 0);
    await app.ask('go');
    const pids = () => ['sleeper', 'stubborn'].map((name) => world.has(name) && Number(world.read(name)));
    await until(() => pids().every(Boolean) && journalOf(world).includes('call hang'));
    app.press(key);
    await app.sees('Interrupted.');
    app.type('still here');
    await app.hasDraft('still here');
    await until(() => !pids().some(isAlive) && journalOf(world).includes('cancelled'));
    t.equal(world.model.requests.length, 4);
  });
}

t.test('Esc stops the turn while a server floods its stdout', async (t) => {
  const world = await makeWorld(t, { replies: [call('mcp__loud__chatter')] });
  configure(world, { loud: mock({ journal: 'journal', extra: [{ name: 'chatter' }] }) });
  const app = await launch(t, world, { args: ['--yolo'] });
  await until(() => journalOf(world).length > 0);
  await app.ask('go');
  await until(() => journalOf(world).includes('call chatter'));
  app.press('Esc');
  await app.sees('Interrupted.');
  await until(() => journalOf(world).includes('cancelled'));
  t.equal(world.model.requests.length, 1);
});

t.test('hammering Ctrl+C stops the turn and never quits', async (t) => {
  const world = await makeWorld(t, { replies: [[say('Streaming.'), hold()], 'Still up.'] });
  const app = await launch(t, world, { args: ['-q', 'go'] });
  await app.sees('Streaming.');
  app.press('Ctrl+C', 'Ctrl+C', 'Ctrl+C', 'Ctrl+C');
  await app.idle();
  app.press('Ctrl+C', 'Ctrl+C');
  await app.sees('To quit, press Ctrl+D');
  await app.ask('there?');
  await app.sees('Streaming.', 'Still up.');
  t.ok(isAlive(app.pid));
});

t.test('with the engine frozen, keys echo, and Ctrl+C stops the message sent meanwhile', async (t) => {
  const world = await makeWorld(t, { replies: [hold()] });
  const app = await launch(t, world);
  const engine = app.enginePid;
  process.kill(engine, 'SIGSTOP');
  await app.ask('go');
  await app.sees('sending');
  app.press('Ctrl+C', '!');
  await app.hasDraft('!');
  process.kill(engine, 'SIGCONT');
  await app.sees(/took \d/);
  t.notMatch(app.statusBar, 'working');
});

t.test('a message sent at the first frame reaches the model', async (t) => {
  const app = await launch(t, await makeWorld(t, { replies: ['Got it.'] }), { ready: false });
  await app.sees('Type a message');
  app.type('early\r');
  await app.sees('› early', 'Got it.');
  t.equal(app.draft, '');
});

t.test('a paste is one message, with markers or without, and runs no command', async (t) => {
  const world = await makeWorld(t, { replies: ['First.', 'Second.'] });
  const app = await launch(t, world);
  const lines = (count) => Array.from({ length: count }, (_, n) => (n === 7 ? '/exit' : `line\t${n}`));
  app.paste(lines(5000).join('\r\n'));
  await app.hasDraft('[Pasted #1: 5,000 lines]');
  t.equal(world.model.requests.length, 0);
  app.press('Enter');
  await app.sees('First.');
  app.type(lines(20).join('\r'));
  await app.hasDraft('[Pasted #1: 20 lines]');
  app.press('Enter');
  await app.sees('Second.');
  t.same(world.model.requests.map(sentText), [lines(5000).join('\n'), lines(20).join('\n')]);
});

t.test('a huge paste without markers arrives whole, as one line or as many', async (t) => {
  const world = await makeWorld(t, { replies: ['First.', 'Second.'] });
  const app = await launch(t, world);
  const texts = { 'First.': 'some words '.repeat(20_000).trim(), 'Second.': 'a line\n'.repeat(20_000).trim() };
  for (const [reply, text] of Object.entries(texts)) {
    // A key ends the paste, and the mark after it shows that all has been read.
    app.type(`${text.replaceAll('\n', '\r\n')}\x05!`);
    await app.until(() => app.draft.startsWith('[Pasted #') && app.draft.endsWith('!'));
    app.press('Enter');
    await app.sees(reply);
    t.ok(sentText(world.model.requests.at(-1)) === `${text}!`);
  }
});

t.test('what a terminal really sends for a key, a paste or an answer gives the draft that was meant', async (t) => {
  const world = await makeWorld(t, { replies: ['Read.'] });
  const app = await launch(t, world);
  app.type('\x1b[101::100;5ured green\x1b[119::44;5ublue\x1b[32;2u\x1b[57403u\x1b[57401;129u');
  await app.hasDraft('red blue 42');
  app.type('\x1b]11;rgb:1010/2020/3030\x1b\\,\x1b[<35;10');
  await app.hasDraft('red blue 42,');
  await sleep(120);
  app.type('1;48M');
  app.paste('north\x1b[106;5usouth');
  await app.hasDraft('red blue 42,north\nsouth');
  app.press('Enter');
  await app.sees('Read.');
  t.same(world.model.requests.map(sentText), ['red blue 42,north\nsouth']);
});

t.test('the hardware cursor sits on the caret, idle and between the frames of a stream', async (t) => {
  const more = gate();
  const deltas = Array.from({ length: 200 }, (_, n) => `word${n} `);
  const world = await makeWorld(t, { replies: [say(['Start ', more, ...deltas])] });
  const app = await launch(t, world, { args: ['-q', 'go'] });
  await app.sees('Start');
  const { x, y } = app.cursor;
  for (const byte of Buffer.from('你好한글')) app.type(Buffer.from([byte]));
  app.press('Left', 'Left');
  await app.until(() => app.draft === '你好한글' && app.cursor.x === x + 4);
  const cursors = new Set();
  app.onFrame(() => cursors.add(JSON.stringify(app.cursor)));
  more.open();
  await app.sees('word199');
  await app.idle();
  t.same([...cursors], [JSON.stringify({ x: x + 4, y, visible: true })]);
  app.press('Shift+Enter', 'a', 'Alt+Enter', 'b', 'Ctrl+J');
  await app.hasDraft('你好\na\nb\n한글');
});
