// Reviewing in the dialog: the reasons, the way through a patch, long commands, the queue and the editor.
import t from 'tap';
import { rebind } from '#lib/tui/input/rebind.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const ROOT = '/home/me/project';
const SIZES = [
  { columns: 40, rows: 10 },
  { columns: 80, rows: 24 },
  { columns: 200, rows: 50 },
];
const range = (length) => Array.from({ length }, (_, n) => n);
const added = (name, lines) =>
  `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;

function patch(count, lines = 60, more = {}) {
  const names = range(count).map((n) => `file${n}.txt`);
  const paths = names.map((name) => `${ROOT}/${name}`);
  const diff = names
    .map((name, file) =>
      added(
        name,
        range(lines).map((n) => `text ${file}.${n}.`),
      ),
    )
    .join('');
  const hunks = count > 1 ? count : undefined;
  return { action: 'write', command: paths.join('\n'), editable: paths, diff, hunks, reasons: [], ...more };
}

const outside = (n) => ({ text: `Changes /o${n}, outside.`, grave: true, path: `/o${n}` });
const asking = (more, size) => new SimulatedScreen({ running: true, prompts: [approval('A', more)], ...size });
const armed = (more, size) => asking(more, size).wait(400);
const text = (screen) => screen.rows('popup').join('\n');
const border = (screen, corner) => screen.frame.panes.popup.border[corner].map(([words]) => words).join('');
const replies = (screen) => screen.effects.filter(({ type }) => type.startsWith('answer_'));

t.test('the grave reason, the count of files and the name of the file stay in view', async (t) => {
  for (const size of SIZES) {
    const screen = armed(patch(6, 60, { reasons: [{ text: 'A note.' }, outside(1)] }), size).type(']');
    const faults = [];
    for (let page = 0; page < 40; page++, screen.press('PgDn')) {
      const [, file] = /text (\d)\./.exec(text(screen)) ?? [];
      const isNamed = file === undefined || text(screen).includes(`file${file}.txt new file`);
      if (!isNamed || !text(screen).includes('! Changes /o1') || !border(screen, 'topLeft').includes('6 files'))
        faults.push(text(screen));
    }
    t.same(faults, []);
  }
});

t.test('paging passes over no line', async (t) => {
  for (const size of SIZES) {
    const screen = armed(patch(3, 30), size);
    const pages = range(60).map(() => [text(screen), screen.press('PgDn')][0]);
    t.equal(new Set(pages.join().match(/text \d\.\d+\./g)).size, 90);
  }
});

t.test('no key allows before every grave reason has been shown', async (t) => {
  const request = { reasons: range(60).map(outside), rules: ['x'], choices: ['once', 'session', 'always', 'deny'] };
  const ways = [(screen) => screen.type('y', 300), (screen) => screen.type('y').press('Enter').wait(300)];
  ways.push((screen) => screen.type('s', 600).press('Enter').wait(300));
  for (const size of SIZES) {
    for (const allow of ways) {
      const screen = armed(patch(2, 5, request), size);
      const shown = [];
      while (replies(screen).length === 0 && shown.length < 100) {
        shown.push(text(screen));
        allow(screen);
      }
      t.same([new Set(shown.join().match(/\/o\d+,/g)).size, replies(screen).length], [60, 1]);
    }
  }
  t.same(
    armed(patch(2, 5, request))
      .type('y', 300)
      .press('Esc')
      .type('y', 300).answers,
    [],
    'Esc is no way round',
  );
  const long = { reasons: [{ text: `${'Long. '.repeat(25)}END`, grave: true }] };
  t.match(text(armed(long, SIZES[0]).type('y', 300)), 'END', 'nor is a reason that was cut short');
});

t.test('a reason names its lines, and a script marks them', async (t) => {
  const command = ['ls', 'rm -rf a', 'make', 'rm -rf b'].join('\n');
  const spans = ['rm -rf a', 'make', 'rm -rf b'].map((part) => [
    command.indexOf(part),
    command.indexOf(part) + part.length,
  ]);
  const reasons = [spans[0], spans[2]].map((span) => ({ text: 'Deletes.', grave: true, span }));
  t.match(
    text(armed({ command, spans, reasons })),
    /^! Lines 2, 4: Deletes\.\n[^]*1 {3}ls\n2 ! rm -rf a\n3 • make\n4 ! rm/,
  );
});

t.test('a line that is too wide breaks at its operators, and not within quotes', async (t) => {
  const parts = ['cd some/folder ', '&& echo "a && b | c; d" ', '|| cat a-long-name-of-a-file.txt ', '| sort; ', 'ls'];
  const rows = armed({ command: parts.join(''), reasons: [] }, { columns: 44 }).rows('popup');
  t.same(
    rows.filter((row) => /^[$↪]/.test(row)).map((row) => row.slice(2)),
    parts,
  );
  t.ok(armed({ command: 'a && b | c' }).rows('popup').includes('$ a && b | c'));
});

t.test('files are listed, visited and left out', async (t) => {
  t.match(text(armed(patch(4))), /› A file0\.txt +\+60\n {2}A file1/);
  t.match(text(armed(patch(4), SIZES[2]).type(']')), /^› A file1\.txt +\+60 │ .*text 1\.0/m, 'beside, when wide');
  const screen = armed(patch(4), SIZES[2]).type(']]x[');
  t.match([text(screen), border(screen, 'topLeft')], [/file2\.txt +left out/, '3 of 4 hunks kept']);
  t.match(replies(screen.wait(600).type('y', 250)), [{ choice: 'once', hunks: [0, 1, 3] }]);
  t.equal(armed(patch(40)).type(' ').state.dialog.droppedHunks.size, 0, 'Space acts on no hunk that is out of sight');
  t.match(armed(patch(2, 5, { hunks: undefined })).type('x').state.hint, 'as a whole');
});

t.test('a search finds text in a diff or a command, and its letters answer nothing', async (t) => {
  const screen = armed(patch(4)).type('/', 250).type('.41.');
  t.match(text(screen), /text 0\.41\.[^]*Search: \.41\. +1 of 4/);
  t.match(text(screen.press('Up')), /text 3\.41\.[^]*4 of 4/);
  t.match(text(screen.type('y', 900).press('Enter')), 'no match');
  t.same([replies(screen.press('Esc')), screen.effectsOf('interrupt'), screen.state.dialog.hunk], [[], [], 3]);
  const command = `${'echo filler\n'.repeat(99)}${'word '.repeat(900)}NEEDLE ${'word '.repeat(900)}`;
  t.match(text(armed({ command }).press('Ctrl+F').type('needle')), 'NEEDLE');
  t.equal(armed(patch(4)).type('/help', 30).draft, '/help');
});

t.test('the keys of a pager leave no draft, and y still answers', async (t) => {
  for (const request of [{}, { command: 'ls\n'.repeat(99) }, patch(1)]) {
    for (const keys of [' ', '   ', 'jjj', 'k', 'f b', 'gG', '][', '><']) {
      for (const screen of [armed(request), asking(request)]) {
        screen.type(keys, 30).wait(600).type('y', 250);
        t.same([screen.draft, screen.answers], ['', ['A once']], JSON.stringify(keys));
      }
    }
  }
  t.same(asking().paste(' \n').wait(400).type('y', 250).answers, ['A once'], 'nor does a blank draft disarm it');
  t.notMatch(text(armed({ command: `first\n${'ls\n'.repeat(99)}` }).type(' ')), 'first', 'Space pages');
});

t.test('a word that starts with such a key is a message, and leaves nothing out', async (t) => {
  for (const word of ['by the way', 'just', 'xy', 'x marks', 'be good', 'find it', 'Do not', '[y]', '> y?']) {
    for (const screen of [armed(patch(2, 5)), asking(patch(2, 5))]) {
      screen.type(word, 200).wait(5000);
      t.same([screen.draft, replies(screen), screen.state.dialog.droppedHunks.size], [word, [], 0]);
    }
  }
  t.same(armed().type('by', 500).wait(5000).answers, [], 'a slow "by" allows nothing');
  t.same(armed().type('b', 500).type('y').press('Enter').answers, []);
});

const CALLS = ['one', 'two', 'three', 'four'];
function inReply(size) {
  const screen = new SimulatedScreen({ running: true, ...size });
  screen.emit('message.delta', { id: 'm', text: 'First I looked.\n\nThis is why I ask.' });
  for (const id of CALLS)
    screen.emit('tool.start', { role: 'tool', id, name: 'terminal', summary: `do ${id}`, state: 'queued' });
  return screen;
}
const ask = (screen, id, more) =>
  screen.emit('approval.request', approval(id, { tool_id: id, reply_calls: CALLS, ...more }));

t.test('the count is steady, and the other calls can be seen but not allowed', async (t) => {
  const screen = ask(ask(inReply(), 'two'), 'three').wait(400);
  t.match(border(screen, 'topRight'), /^2 of 4 · 5m/);
  t.match([text(screen.type('>', 300)), border(screen, 'topRight')], ['$ touch three', /^3 of 4/]);
  t.match(text(screen.type('>', 300)), /do four[^]*judged in its turn/);
  t.same(screen.type('<', 300).type('y').press('Enter').wait(5000).answers, []);
  t.match(text(screen), '$ touch two');
  t.same(screen.type('y', 250).answers, ['two once']);
  t.match(border(screen.wait(400), 'topRight'), /^3 of 4/);
  t.match(replies(screen.type('D', 250).type('not now').press('Enter'))[1], {
    choice: 'deny',
    reason: 'not now',
    rest: true,
  });
  t.equal(ask(inReply(), 'four').wait(400).type('D', 500).draft, 'D', 'the last call has no rest');
});

t.test("the model's last words are on the screen once, however tall the request", async (t) => {
  for (const size of SIZES.slice(1)) {
    for (const lines of [1, 5, 8, 11, 14, 25, 30, 200]) {
      const screen = ask(inReply(size), 'one', patch(1, lines)).wait(400);
      t.equal([...screen.rows('chat'), text(screen)].join().match(/This is why I ask/g)?.length, 1, `${lines} lines`);
    }
  }
});

t.test('e sends the chosen file to the editor, and text that is refused is not lost', async (t) => {
  const screen = armed(patch(3), SIZES[2]).type('x]', 700).type('e', 250);
  const file = { path: `${ROOT}/file1.txt`, hunks: [1, 2] };
  t.match(screen.effectsOf('read_proposal'), [{ promptId: 'A', file }]);
  const read = () => screen.send({ type: 'proposal_read', promptId: 'A', file, text: 'theirs\n' });
  const save = (saved) => screen.send({ type: 'composer', event: { type: 'editor_closed', text: saved } });
  t.same(read().type('y', 900).answers, [], 'keys are for the editor');
  t.match(replies(save('mine\r\n')), [{ type: 'answer_with_text', file, text: 'mine\r\n' }]);
  screen.send({ type: 'answer_refused', promptId: 'A', message: 'It cannot hold that.' }).wait(400);
  t.match(read().effectsOf('open_editor'), [{ text: 'theirs\n', fileName: 'file1.txt' }, { text: 'mine\r\n' }]);
  screen.emit('approval.settled', { prompt_id: 'A' });
  t.match(save('late').draft, 'late', 'nor is text for a request that has gone');
});

t.test('a long command is edited in the editor', async (t) => {
  const screen = armed({ command: 'ls\n'.repeat(20) }).type('e', 250);
  screen.send({ type: 'composer', event: { type: 'editor_closed', text: 'pwd\n' } });
  t.match(replies(screen), [{ type: 'answer_with_edit', command: 'pwd' }]);
});

t.test('the keys can be rebound, but an answer only to a character', async (t) => {
  t.teardown(() => rebind({}));
  t.match(rebind({ approval: { 'deny-rest': 'F5' } }), 'must be one character');
  t.equal(rebind({ approval: { 'next-file': 'F5', 'toggle-file': 'o' } }), undefined);
  const screen = armed(patch(3), SIZES[2]).press('F5').type('o');
  t.same(screen.state.dialog.droppedHunks, new Set([1]));
  t.match(border(screen, 'bottomLeft'), '[/F5 file  o keep');
});

t.test('the view keeps its place when the list of files moves beside the diff', async (t) => {
  const screen = armed(patch(9)).type(']]');
  const before = /text \d\.\d+/.exec(text(screen))[0];
  screen.send({ type: 'resized', size: SIZES[2] });
  t.same([before, /text \d\.\d+/.exec(text(screen))[0]], ['text 2.0', 'text 2.0']);
});

t.test('a confirmation, such as that of /undo, has the same way through its diff', async (t) => {
  const question = { kind: 'confirm', prompt_id: 'Q', title: 'Undo?', question: 'Take it back?', diff: patch(3).diff };
  const screen = new SimulatedScreen({ prompts: [question] }).wait(400);
  t.match(text(screen), /Take it back\?[^]*A file2\.txt/);
  t.match(text(screen.type(']')), 'text 1.0.');
  t.match(text(screen.press('Ctrl+F').type('2.59')), /file2\.txt[^]*text 2\.59\./);
  t.match(replies(screen.press('Esc').wait(600).type('y', 250)), [{ answer: 'yes' }]);
});
