import t from 'tap';
import { SimulatedScreen } from '../support/screen-state.js';

function asked(more = { choices: ['red', 'green', 'blue'] }, size) {
  const question = { kind: 'clarify', prompt_id: 'q', title: 'Hermes asks', question: 'Which colour?', ...more };
  return new SimulatedScreen(size).emit('clarify.request', question).wait(500);
}
const answers = (screen) => screen.effectsOf('answer_question').map(({ answer }) => answer);

t.test('a choice is made with arrows or a number, and given with Enter', async (t) => {
  t.same(answers(asked().press('Enter')), []);
  t.same(answers(asked().type('2').wait(2000)), []);
  t.same(answers(asked().type('2').press('Enter')), ['green']);
  t.same(answers(asked().press('Down', 'Enter')), ['red']);
  t.same(answers(asked({ choices: ['a', 'b'], choices_only: true }).press('Up', 'Enter')), ['b']);
  t.same(answers(asked().press('Esc')), [null]);
});

t.test('a pasted number is text, and chooses nothing', async (t) => {
  const screen = asked().paste('2').press('Enter');
  t.same([answers(screen), screen.effectsOf('submit').map(({ text }) => text)], [[], ['2']]);
});

t.test('several choices, and own words', async (t) => {
  const several = { choices: ['red', 'green', 'blue'], multi_select: true };
  t.same(answers(asked(several).type('3 1').press('Enter')), ['red\nblue']);
  t.same(answers(asked(several).press('Down').type(' ').press('Up', 'Enter').type('1 pink').press('Enter')), [
    'red\n1 pink',
  ]);
  const begun = asked({}).type('mauve').press('Tab', 'Enter', 'Enter');
  t.same([answers(begun), begun.draft], [['mauve'], '']);
});

t.test('typing a message never answers', async (t) => {
  for (const question of [{}, { choices: ['a', 'b'] }, { choices: ['a', 'b'], multi_select: true }]) {
    for (const message of ['yes do it', '2 more things', '1. first', ' and then']) {
      for (const gapMs of [0, 900]) {
        const screen = asked(question).type(message, gapMs).press('Enter');
        t.same([answers(screen), screen.effectsOf('submit')[0].text], [[], message]);
      }
    }
  }
});

t.test('the chosen row stays in view on a small terminal', async (t) => {
  const screen = asked({ choices: 'abcdefghijkl'.split(''), choices_only: true }, { columns: 40, rows: 10 }).press(
    'Up',
  );
  t.match(screen.rows('popup').join('\n'), /› +l/);
});
