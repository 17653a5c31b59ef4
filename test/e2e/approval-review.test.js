// What the engine gives a review to work with: reasons, the calls of a reply, and the proposed text.
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });
const write = (path, content) => call('write_file', { path, content });
const adding = (paths) =>
  call('patch', {
    mode: 'patch',
    patch: ['*** Begin Patch', ...paths.flatMap((path) => [`*** Add File: ${path}`, '+new']), '*** End Patch'].join(
      '\n',
    ),
  });

async function begin(t, setUp) {
  const world = await makeWorld(t, setUp);
  const session = await openSession(t, world);
  return { world, session, turn: session.turn('go') };
}

t.test('every grave reason comes with its file or its part, and filler is left out', async (t) => {
  const outside = Array.from({ length: 15 }, (_, n) => `../out${n}`);
  const script = [...Array.from({ length: 15 }, (_, n) => `mkdir d${n}`), 'rm -rf build', 'touch ../many/*'].join('\n');
  const files = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`../many/${n}`, '']));
  const { world, session, turn } = await begin(t, {
    files,
    replies: [adding(['a', ...outside]), run(script), 'Done.'],
  });
  t.same(
    (await session.answer('deny')).reasons.map(({ grave, path }) => grave && path),
    outside.map((path) => join(world.project, path)),
  );
  const { reasons, spans, description } = await session.answer('deny');
  t.same(
    reasons.map(({ grave = false, span }) => [grave, script.slice(...span)]),
    [
      [true, 'rm -rf build'],
      [true, '../many/*'],
      [true, '../many/*'],
    ],
  );
  t.match(reasons[1].text, 'The same goes for 8 more in that folder.');
  t.ok(spans.some((span) => script.slice(...span) === 'mkdir d14'));
  t.match(description, /^Deletes folders/);
  await turn;
});

t.test('one denial holds for the rest of the reply, asked yet or not, and for no later reply', async (t) => {
  const calls = [run('touch a'), run('touch b'), run('touch c'), write('d', 'd'), run('ls')];
  const { world, session, turn } = await begin(t, { replies: [calls, run('touch e'), 'Done.'] });
  const first = await session.answer('once');
  const second = await session.answer('deny', { rest: true, reason: 'wrong folder' });
  t.same([first.reply_calls.length, second.reply_calls.indexOf(second.tool_id)], [5, 1]);
  const { prompt_id } = await session.next('approval.request', ({ command }) => command === 'touch e');
  await t.rejects(session.request('approval.respond', { prompt_id, choice: 'once', rest: true }), /Only a denial/);
  await session.request('approval.respond', { prompt_id, choice: 'once' });
  await turn;
  t.same(['a', 'b', 'c', 'd', 'e'].filter(world.has), ['a', 'e']);
  t.same(
    world.model.results(2).map(({ text }) => text.includes('denied this call, and said: wrong folder')),
    [false, true, true, true, true],
  );
});

t.test("the user's own text is shown again and written, and what they left out stays out", async (t) => {
  const replies = [adding(['a', 'b', 'c']), write('b', 'blind\n'), 'Done.'];
  const { world, session, turn } = await begin(t, { replies });
  const { prompt_id, editable } = await session.next('approval.request');
  const file = { prompt_id, path: editable[1], hunks: [1, 2] };
  t.same(await session.request('approval.text', file), { text: 'new\n' });
  await t.rejects(session.request('approval.rewrite', { ...file, path: editable[0], text: '' }), /no text of/);
  await session.request('approval.rewrite', { ...file, text: 'mine\n' });
  const again = await session.next('approval.request');
  t.match(again, { edited: true, hunks: 2, diff: /^--- .*\n\+\+\+ b\/b\n.*\n\+mine\n/ });
  t.notOk(world.has('b'));
  await session.request('approval.respond', { prompt_id: again.prompt_id, choice: 'once' });
  await turn;
  t.same([world.has('a'), world.read('b'), world.read('c')], [false, 'mine\n', 'new\n']);
  t.match(world.model.results(2)[0].text, /left out[^]*user edited your text for b[^]*-new\n\+mine/);
  t.match(world.model.results(3)[0].text, /Nothing was changed.*Read it/, 'the model cannot replace it unread');
});
