import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, halfCall, hold, redacted, say, think } from '../support/model-server.js';
import { run, sessionFiles, spoken } from '../support/program.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const LATEST = { resume: { latest: true } };

t.test('-c takes the latest of this folder; -r an id, a title or the latest of all', async (t) => {
  const world = await makeWorld(t, { replies: Array(6).fill('ok') });
  const elsewhere = join(world.root, 'elsewhere');
  mkdirSync(elsewhere);
  await run(world, ['-z', 'Fix the parser\nplease']);
  const id = basename(sessionFiles(world)[0], '.jsonl');
  t.match(await run(world, ['-c', '-z', 'x'], { cwd: elsewhere }), { code: 2, stderr: /-r latest/ });
  await run(world, ['-z', 'Other work'], { cwd: elsewhere });

  const openingOf = async (...args) => {
    await run(world, [...args, '-z', 'more']);
    return spoken(world.model.requests.at(-1))[0];
  };
  t.equal(await openingOf('-r', 'latest'), 'user: Other work');
  t.match(await openingOf('-c'), 'Fix the parser');
  t.equal(await openingOf('-r', 'other WORK'), 'user: Other work');
  t.match(await openingOf('-r', id), 'Fix the parser');
});

t.test('a session is private, versioned, and stored only once something is said', async (t) => {
  const world = await makeWorld(t, { replies: [hold()] });
  const session = await openSession(t, world);
  t.notOk(existsSync(join(world.hermesHome, 'tui/sessions')));
  await session.submit('kept');
  const [file] = sessionFiles(world);
  const [header, input] = readFileSync(file, 'utf8').split('\n', 2).map(JSON.parse);
  t.match(header, { type: 'session', version: 1, cwd: world.project });
  t.match(input, { type: 'input', text: 'kept', parent: null });
  t.same([statSync(file).mode & 0o777, statSync(join(world.hermesHome, 'tui')).mode & 0o777], [0o600, 0o700]);
});

t.test('thinking, the working folder and the transcript come back after a restart', async (t) => {
  const world = await makeWorld(t, {
    files: { 'sub/a': '' },
    replies: [
      [think('Plan.'), redacted(), think(''), say('Moving.'), call('terminal', { command: 'cd sub' })],
      'Moved.',
      call('terminal', { command: 'pwd' }),
      'Here.',
    ],
  });
  const first = await openSession(t, world, { yolo: true });
  await first.turn('go');
  const before = await first.request('session.resume');
  await first.engine.stop('SIGTERM');

  const second = await openSession(t, world, LATEST);
  const withoutIds = ({ messages }) => messages.map((item) => ({ ...item, id: '' }));
  t.same(withoutIds(second.snapshot), withoutIds(before));
  t.equal(second.snapshot.info.bypass, null, 'a bypass is never resumed');
  await second.request('session.resume', { yolo: true });
  await second.turn('where?');
  t.same(world.model.requests[2].messages[1], world.model.requests[1].messages[1]);
  t.match(world.model.results(), [{ text: join(world.project, 'sub') }]);
});

const COUNTED = 'echo $$ >> runs; sleep 300';
const MOMENTS = {
  'while arguments stream': {
    reply: () => [say('About to.'), halfCall('terminal', '{"command": "echo x >> ru'), hold()],
    reach: (_, world) => until(() => readFileSync(sessionFiles(world)[0], 'utf8').includes('About to.')),
    check: (t, world) => t.ok(spoken(world.model.requests[1]).includes('assistant: About to.')),
  },
  'at the dialog': {
    reply: () => call('terminal', { command: COUNTED }),
    reach: (session) => session.next('approval.request'),
    check: (t, world) => t.match(world.model.results(), [{ text: /Not run/, isError: true }]),
  },
  'in mid-run': {
    reply: () => call('terminal', { command: COUNTED }),
    reach: (session, world) => session.answer('once').then(() => until(() => world.has('runs') && world.read('runs'))),
    check: async (t, world) => {
      t.match(world.model.results(), [{ text: /interrupted|cancelled/i, isError: true }]);
      t.match(world.read('runs'), /^\d+\n$/);
      await until(() => !isAlive(Number(world.read('runs'))));
    },
  },
};

for (const [moment, { reply, reach, check }] of Object.entries(MOMENTS)) {
  for (const ending of ['interrupt', 'SIGKILL']) {
    t.test(`after ${ending} ${moment}, the next request is valid and nothing reruns`, async (t) => {
      const world = await makeWorld(t, { replies: [reply(), 'Hello.'] });
      let session = await openSession(t, world);
      await session.submit('go');
      await reach(session, world);
      if (ending === 'interrupt') {
        await session.request('session.interrupt');
        await session.next('message.complete');
      } else {
        await session.engine.stop('SIGKILL');
        session = await openSession(t, world, LATEST);
        t.match(session.snapshot, { running: false, prompts: { length: 0 } });
        t.match(session.snapshot.messages.at(-1), { role: 'notice', text: /interrupted/ });
      }
      t.match(await session.turn('hi'), { outcome: 'completed' });
      await check(t, world);
    });
  }
}

t.test('an input runs once however often it is sent, and a queued one outlives the engine', async (t) => {
  const world = await makeWorld(t, { replies: [hold(), 'Second.'] });
  const first = await openSession(t, world);
  const input = { input_id: 'same', text: 'one' };
  const { admission_id } = await first.request('prompt.submit', input);
  await first.submit('two');
  await world.model.request(1);
  await t.rejects(first.request('prompt.submit', { ...input, text: 'other' }), { reason: 'admission_conflict' });
  await first.engine.stop('SIGKILL');

  const second = await openSession(t, world, LATEST);
  t.match(await second.request('prompt.submit', input), { admission_id, status: 'terminal', outcome: 'interrupted' });
  t.match(await second.next('message.complete'), { text: 'Second.' });
  t.equal(world.model.requests.length, 2);
});

t.test('damage costs only the damaged record', async (t) => {
  const TURNS = Array.from({ length: 20 }, (_, index) => index);
  const world = await makeWorld(t, { replies: TURNS.map((n) => `answer ${n}.`) });
  const session = await openSession(t, world);
  for (const n of TURNS) await session.turn(`question ${n}.`);
  await session.engine.stop('SIGTERM');
  const [file] = sessionFiles(world);
  const intact = readFileSync(file, 'utf8');
  const middle = intact.indexOf('answer 10.');
  const lineStart = intact.lastIndexOf('\n', middle) + 1;
  const NULS = '\0'.repeat(300);

  const damages = {
    'half a last record': [intact.slice(0, -40), []],
    'NULs between records': [intact.slice(0, lineStart) + NULS + intact.slice(lineStart), []],
    'NULs inside a record': [intact.slice(0, middle) + NULS + intact.slice(middle), ['assistant: answer 10.']],
    'a broken header': [intact.slice(20), []],
  };
  for (const [name, [content, lost]] of Object.entries(damages)) {
    writeFileSync(file, content);
    world.model.add('added answer', 'ok');
    const first = await openSession(t, world, { resume: { latest: true, cwd: world.project } });
    t.ok(
      first.snapshot.messages.some(({ text }) => /Skipped 1 damaged record/.test(text)),
      name,
    );
    await first.turn('added question');
    await first.engine.stop('SIGTERM');
    await run(world, ['-c', '-z', 'last']);
    const sent = spoken(world.model.requests.at(-1));
    const all = [
      ...TURNS.flatMap((n) => [`user: question ${n}.`, `assistant: answer ${n}.`]),
      'assistant: added answer',
    ];
    t.same(
      all.filter((line) => !sent.includes(line)),
      lost,
      name,
    );
  }
});

t.test('a session has one writer, and a newer format is refused untouched', async (t) => {
  const world = await makeWorld(t, { replies: ['ok'] });
  const holder = await openSession(t, world);
  await holder.turn('mine');
  await t.rejects(openSession(t, world, LATEST), { reason: 'session_busy', message: `process ${holder.engine.pid}` });
  await holder.engine.stop('SIGTERM');

  const [file] = sessionFiles(world);
  const newer = readFileSync(file, 'utf8').replace('"version":1', '"version":2');
  writeFileSync(file, newer);
  t.match(await run(world, ['-c', '-z', 'x']), { code: 2, stderr: /newer hermes-tui/ });
  t.equal(readFileSync(file, 'utf8'), newer);
});

t.test('the end of a long session is given without opening it, and leaves out what was taken back', async (t) => {
  const replies = ['Early.', 'x '.repeat(300_000), 'Undone.', 'Kept.', 'Last.'];
  const world = await makeWorld(t, { replies, home: { 'config.yaml': 'compression: {enabled: false}' } });
  const tail = async () => {
    const { messages } = await (await openSession(t, world)).call('session.tail', { latest: true });
    return messages.map(({ text }) => text).filter((text) => /^\w+\.?$/.test(text));
  };
  const session = await openSession(t, world);
  await session.turn('one');
  t.same(await tail(), [], 'a short one opens at once anyway');
  await session.turn('two');
  await session.turn('three');
  await session.command('/undo --yes');
  await session.turn('four');
  await session.turn('five');
  t.same(await tail(), ['four', 'Kept.', 'five', 'Last.']);
  const [file] = sessionFiles(world);
  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":2'));
  await t.rejects(tail(), { message: /newer hermes-tui/ });
});
