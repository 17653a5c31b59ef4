// Rules, reasons, edits, hunks and questions: the answers beyond y and n.
import t from 'tap';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const RULED = { rules: ['make test *'], choices: ['once', 'session', 'always', 'deny'] };
const DIFF =
  '--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n top\n-a\n+A\n@@ -9 +9,2 @@\n-b\n+B\n+C\n--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+c\n';
const WRITE = { ...RULED, action: 'write', command: 'f\ng', diff: DIFF, hunks: 3 };
const QUESTION = { kind: 'confirm', prompt_id: 'Q', title: 'Undo?', question: 'Take it back?' };

const asking = (prompt, size) =>
  new SimulatedScreen({ running: prompt.kind === 'approval', prompts: [prompt], ...size });
const armed = (more = RULED, size) => asking(approval('A', more), size).wait(400);
const text = (screen) => screen.rows('popup').join('\n');
const replies = (screen) => screen.effects.filter(({ type }) => type.startsWith('answer_'));

t.test('s and a show the rule and its scope; Enter saves it, and Esc goes back', async (t) => {
  for (const [letter, choice, scope] of [
    ['s', 'session', 'until this session ends'],
    ['a', 'always', 'in this project'],
  ]) {
    const showing = () => armed().type(letter).wait(250);
    t.match(text(showing()), new RegExp(`${scope}[^]*\\+ make test \\*`));
    t.same(showing().wait(5000).answers, []);
    t.same(showing().press('PgDn', 'Enter').answers, [`A ${choice}`]);
    t.same(
      showing()
        .press('Esc', 'Enter')
        .effects.filter(({ type }) => type !== 'touch'),
      [],
    );
    t.same(showing().press('Backspace', 'Enter').answers, []);
    t.same(showing().press('Tab', 'Tab', 'Enter').answers, []);
  }
});

t.test('the Enter that brings a rule up cannot save it, however long it is held', async (t) => {
  const screen = armed().type('a');
  for (let n = 0; n < 50; n++) screen.press('Enter').wait(33);
  t.same(screen.answers, []);
  t.same(screen.wait(250).press('Enter').answers, ['A always']);
});

t.test('a sentence that starts with a new key is a message', async (t) => {
  const sent = (screen) => [screen.press('Enter').wait(5000).effectsOf('submit')[0]?.text, replies(screen)];
  for (const sentence of ['say so', 'a thing', 'as', 'run it', 'explain']) {
    t.same(sent(armed().type(sentence, 249)), [sentence, []]);
    t.same(sent(armed(WRITE).type(sentence, 30)), [sentence, []]);
    t.same(sent(armed().paste(sentence)), [sentence, []]);
  }
  for (const slow of ['as', 'say', 'an y']) t.same(sent(armed().type(slow, 900)), [slow, []]);
  t.same(sent(armed().type('s', 900).paste('o')), ['so', []]);
});

t.test('keys that do not apply are text', async (t) => {
  for (const letter of 'sax') t.equal(armed({}).type(letter).wait(500).draft, letter);
  t.equal(armed(WRITE).type('e').wait(500).draft, 'e');
  t.equal(asking(QUESTION).wait(400).type('r').wait(500).draft, 'r');
});

t.test('r denies with a reason, in which answer keys are letters', async (t) => {
  const screen = armed().type('r', 250).type('y', 900).paste(' not\nthis').press('Ctrl+D');
  t.same(
    screen.effects.filter(({ type }) => type !== 'touch'),
    [],
  );
  t.match(replies(screen.press('Enter')), [{ choice: 'deny', reason: 'y not\nthis' }]);
});

t.test('e edits, and the edited request goes first and arms afresh', async (t) => {
  const screen = armed().emit('approval.request', approval('B')).type('e', 250);
  screen.press('Backspace').type('C').press('Ctrl+J').type('ls');
  t.same(screen.frame.panes.popup.caret, { row: screen.rows('popup').indexOf('  ls'), column: 4 });
  t.match(replies(screen.press('Enter')), [{ type: 'answer_with_edit', promptId: 'A', command: 'touch C\nls' }]);
  screen.emit('approval.settled', { prompt_id: 'A' }).wait(400).type('y');
  screen.emit('approval.request', approval('C', { edited: true }));
  t.same(screen.press('Enter').wait(5000).answers, []);
  t.same(screen.type('y', 250).answers, ['C once']);
  t.same(replies(armed().type('e', 250).press('Enter')), [], 'an unchanged command goes back to its request');
});

t.test('spans are offsets into the raw text', async (t) => {
  const { rows } = armed({ command: 'ls \u202e && touch\nm; ls', spans: [[8, 15]] }).frame.panes.popup;
  t.same(
    rows
      .flat()
      .filter(([, style]) => style === 'flagged')
      .map(([part]) => part),
    ['touch', 'm'],
  );
});

t.test('a diff has file headings and both line numbers', async (t) => {
  const rows = armed({ ...WRITE, hunks: undefined }, { rows: 40 }).rows('popup');
  const wanted = [
    '  f ─ +3 -2 · 1/2',
    '▌  1  1   top',
    '▌  2    - a',
    '▌     2 + A',
    '▌  ⋯',
    '▌  9    - b',
    '▌     9 + B',
    '▌    10 + C',
    '  g new file ─ +1 · 2/2',
  ];
  const shown = rows.map((row) => row.replace(/─+/, '─').trimEnd());
  t.same(shown.slice(shown.indexOf(wanted[0])).slice(0, wanted.length), wanted);
});

t.test('hunks are kept singly', async (t) => {
  for (const size of [{}, { columns: 40, rows: 10 }]) {
    const screen = armed(WRITE, size).press('Right').type(' ');
    t.match(text(screen), /▌✗.*- b[^]*y apply 2/);
    t.notMatch(text(screen), 'session');
    t.match(replies(screen.type('y', 250)), [{ choice: 'once', hunks: [0, 2] }]);
  }
  t.same(armed(WRITE).type(' ').press('Right').type(' ').press('Right').type(' y', 250).answers, ['A deny']);
  t.equal(replies(armed(WRITE).type('  y', 250))[0].hunks, undefined);
  const scrolled = armed(WRITE, { columns: 40, rows: 10 }).press('End').type(' ');
  t.same(scrolled.state.dialog.droppedHunks, new Set([2]), 'the choice follows scrolling');
});

t.test('a question follows the typing rules', async (t) => {
  const answers = (screen) => replies(screen.wait(5000)).map(({ answer }) => answer);
  const ready = () => asking(QUESTION).wait(400);
  t.same(answers(ready().type('y')), ['yes']);
  t.same(answers(ready().type('n').press('Enter')), ['no']);
  t.same(answers(ready().press('Esc')), [null]);
  t.same(answers(ready().type('yes please', 30).press('Enter')), []);
  t.same(answers(ready().press('Enter').paste('y')), []);
  t.same(answers(asking(QUESTION).type('y')), [], 'too early');
  t.same(answers(asking(QUESTION).type('wait').wait(5000).type('y')), [], 'with a draft');
});
