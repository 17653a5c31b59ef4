import t from 'tap';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const asking = (...requests) => new SimulatedScreen({ running: true, prompts: requests });
const armed = (...requests) => asking(...requests).wait(400);

t.test('the dialog takes focus after 400 ms without a key', async (t) => {
  const screen = asking(approval('A')).wait(399);
  t.equal(screen.state.dialog.focus, 'arming');
  t.equal(screen.press('Left').wait(399).state.dialog.focus, 'arming', 'a key starts the wait again');
  t.equal(screen.wait(1).state.dialog.focus, 'dialog');
});

t.test('one key answers, once 250 ms have shown that it was not typing', async (t) => {
  for (const [letter, choice] of Object.entries({ y: 'once', n: 'deny', d: 'deny' })) {
    const screen = armed(approval('A')).type(letter).wait(249);
    t.same(screen.answers, []);
    t.same(screen.wait(1).answers, [`A ${choice}`]);
    t.equal(screen.draft, '');
  }
  t.same(armed(approval('A')).type('y').press('Enter').answers, ['A once'], 'Enter commits at once');
});

t.test('a word that starts with an answer key goes to the draft, and focus with it', async (t) => {
  for (const word of ['yes', 'no', 'do it', 'what?', 'Y']) {
    const screen = armed(approval('A')).type(word, 249).wait(5000);
    t.same([screen.draft, screen.answers, screen.state.dialog.focus], [word, [], 'arming']);
  }
});

t.test('a key that is read late, before the tick, still counts as typing', async (t) => {
  const screen = armed(approval('A')).type('y');
  screen.now += 900;
  t.same([screen.type('e').wait(1000).draft, screen.answers], ['ye', []]);
});

t.test('a sentence typed across the opening is queued whole, wherever the dialog falls', async (t) => {
  const sentence = 'yes 1 and 2, say y';
  for (let at = 0; at <= sentence.length; at++) {
    const screen = asking().type(sentence.slice(0, at), 30).emit('approval.request', approval('A'));
    screen.type(sentence.slice(at), 30).press('Enter').wait(5000);
    t.same([screen.effectsOf('submit').map(({ text }) => text), screen.answers], [[sentence], []]);
  }
});

t.test('with a draft, only Tab reaches the dialog', async (t) => {
  const screen = asking().type('wait').emit('approval.request', approval('A')).wait(5000).type('y').wait(5000);
  t.same([screen.draft, screen.answers], ['waity', []]);
  t.match(screen.rows('popup').at(-1), 'Tab to answer');
  t.same([screen.press('Tab').type('y').wait(250).answers, screen.draft], [['A once'], 'waity']);
});

t.test('after Tab to the composer, the dialog does not take focus back', async (t) => {
  const screen = armed(approval('A')).press('Tab').wait(5000).type('y').wait(5000);
  t.same([screen.draft, screen.answers], ['y', []]);
});

t.test('an answer key that came too early is dropped, with a hint', async (t) => {
  for (const following of [[], ['Enter']]) {
    const screen = asking(approval('A'))
      .wait(399)
      .type('y')
      .press(...following)
      .wait(5000);
    t.same([screen.draft, screen.answers, screen.effectsOf('submit')], ['', [], []]);
    t.match(screen.state.hint, 'too early');
  }
  const stalled = asking(approval('A')).type('y');
  stalled.now += 900;
  t.same(stalled.send({ type: 'tick' }).wait(1000).answers, [], 'also when one late tick arms the dialog');
});

t.test('Enter alone and pasted text grant nothing', async (t) => {
  t.same(armed(approval('A')).press('Enter', 'Enter').wait(5000).answers, []);
  const screen = armed(approval('A')).paste('y').wait(5000);
  t.same([screen.draft, screen.answers], ['y', []]);
  t.same(screen.press('Enter').wait(5000).answers, []);
});

t.test('any other key takes a held answer back', async (t) => {
  for (const key of ['Backspace', 'Esc', 'Ctrl+C', 'Tab', 'Down', 'Ctrl+Z']) {
    t.same(armed(approval('A')).type('y').press(key).wait(5000).answers, [], key);
  }
});

t.test('a held key grants at most once', async (t) => {
  for (const repeatDelay of [200, 300, 500, 660, 1000]) {
    const screen = armed(approval('A'), approval('B')).type('y', repeatDelay).type('y'.repeat(60), 33).wait(5000);
    t.same(screen.answers, repeatDelay < 250 ? [] : ['A once']);
  }
});

t.test('requests queue, and each arms afresh', async (t) => {
  const screen = armed(approval('A')).emit('approval.request', approval('B'));
  t.match(screen.rows('popup').join('\n'), '$ touch A');
  t.match(screen.frame.panes.popup.border.topRight[0][0], '1 more waiting');
  screen.type('y').press('Enter').wait(20).type('y').press('Enter').wait(5000);
  t.same(screen.answers, ['A once']);
  t.same(screen.type('y').wait(250).answers, ['A once', 'B once']);
});

t.test('a key held for one request is not spent on the next', async (t) => {
  const screen = armed(approval('A'), approval('B')).type('y').emit('approval.settled', { prompt_id: 'A' });
  t.same(screen.press('Enter').wait(5000).answers, []);
});

t.test('a destructive command needs y, then Enter', async (t) => {
  const destructive = () =>
    armed(approval('A', { destructive: true }))
      .type('y')
      .wait(5000);
  t.same(destructive().answers, []);
  t.same(destructive().press('Enter').answers, ['A once']);
  t.same(destructive().type('n').wait(250).answers, ['A deny']);
  const slowTypist = destructive().type('es', 900);
  t.same([slowTypist.draft, slowTypist.press('Enter').answers], ['yes', []]);
});

t.test('Esc and Ctrl+C cancel wherever focus is, and the draft stays', async (t) => {
  for (const keys of [['Esc'], ['Ctrl+C'], ['Tab', 'Esc'], ['Tab', 'Ctrl+C']]) {
    const screen = asking(approval('A'))
      .type('keep')
      .press(...keys);
    t.same([screen.effectsOf('interrupt').length, screen.draft], [1, 'keep']);
  }
});

t.test('the time-out starts when the request is painted, and any key restarts it', async (t) => {
  const screen = asking(approval('A', { timeout_s: 30 }));
  const timeLeft = () => screen.frame.panes.popup.border.topRight.at(-1)[0];
  t.equal(screen.effectsOf('touch').length, 1);
  screen.wait(10_000);
  t.equal(timeLeft(), '20s left');
  t.same([screen.press('Down').effectsOf('touch').length, timeLeft()], [2, '30s left']);
});

t.test('a dialog that has no room to show cannot be answered', async (t) => {
  const screen = armed(approval('A')).send({ type: 'resized', size: { columns: 40, rows: 6 } });
  t.same(screen.wait(5000).press('Tab').type('y').press('Enter').wait(5000).answers, []);
  t.match(screen.rows('status'), ['Too small: 40x6', 'An approval waits.']);
});

t.test('an answer that the engine refuses brings the dialog back', async (t) => {
  const screen = armed(approval('A')).type('y').wait(250);
  t.equal(screen.state.dialog, undefined);
  screen.send({ type: 'answer_refused', promptId: 'A', message: 'No.' });
  t.match(screen.state.dialog, { prompt: { prompt_id: 'A' }, focus: 'arming' });
});

t.test('the dialog hides nothing', async (t) => {
  const command = `echo \x1b[2Ksafe\u202e\rtouch x\n${'a'.repeat(100)}`;
  const rows = armed(approval('A', { command })).rows('popup');
  t.ok(rows.includes('$ echo <U+001B>[2Ksafe<U+202E><U+000D>touch x'));
  t.ok(rows.includes(`↪ ${'a'.repeat(26)}`), 'a wrapped row is marked as one');

  const deletion = { action: 'write', command: 'f', diff: '--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n' };
  t.match(armed(approval('A', deletion)).rows('popup').join('\n'), /^f deleted/m, 'a deletion shows as one');

  const diff = '--- a/f\n+++ b/f\n@@ -1 +1 @@\n--- old\n+++ new\n';
  const shown = armed(approval('A', { action: 'write', command: 'f', diff })).rows('popup');
  t.match(shown.join('\n'), /^1 +- -- old *\n +1 \+ \+\+ new/m, 'a changed line cannot pass for a heading');
});
