import t from 'tap';
import { rowWidth } from '#lib/tui/paint/row.js';
import { codeBlocksOf } from '#lib/tui/markdown/document.js';
import { library } from '#lib/tui/markdown/libraries.js';
import { loadWantedLibraries } from '#lib/tui/markdown/on-demand.js';
import { appendDelta, EMPTY_TRANSCRIPT, textEntry } from '#lib/tui/state/transcript.js';
import { replyParts } from '#lib/tui/widgets/chat/entries.js';
import { randomSource, SimulatedScreen } from '../support/screen-state.js';

function rowsOf(entry, width) {
  const parts = replyParts(entry, width);
  return Array.from({ length: parts.count }, (_, part) => parts.rows(part)).flatMap((block) => {
    return Array.from({ length: block.length }, (_, row) => block.at(row));
  });
}

const textOf = (row) => row.map(([text]) => text).join('');
const draw = (text, width = 42) => rowsOf(textEntry('assistant', text), width);
const lines = (text, width) => draw(text, width).map((row) => textOf(row).slice(2).trimEnd());
const styled = (text) => draw(text).flatMap((row) => row.filter(([, style]) => !['plain', 'guide'].includes(style)));

await t.test('text shows as written until the libraries that it asked for have loaded', async (t) => {
  t.same(lines('plain words'), ['plain words']);
  t.equal(loadWantedLibraries(), undefined);
  const entry = textEntry('assistant', 'a **b**');
  t.equal(textOf(rowsOf(entry, 40)[0]), '  a **b**');
  await loadWantedLibraries();
  t.equal(textOf(rowsOf(entry, 40)[0]), '  a b');
  t.notOk(library('highlight'));
  await loadWantedLibraries();
});

t.test('blocks', async (t) => {
  t.same(lines('# One\n\n\n## Two ##\ntext\n\n---', 12), [
    'One',
    '━'.repeat(10),
    '',
    'Two',
    'text',
    '',
    '─'.repeat(10),
  ]);
  t.same(lines('- a long item that wraps\n  - inner\n- [x] done\n- [ ] open\n\n10. ten\n  * under', 20), [
    '• a long item that',
    '  wraps',
    '  ◦ inner',
    '[✓] done',
    '[ ] open',
    '',
    '10. ten',
    '    ◦ under',
  ]);
  t.same(lines('> a\n>\n> - b\n\nc'), ['┃ a', '┃', '┃ • b', '', 'c']);
  t.same(lines('1. run\n   ```sh\n   # no heading\n\n     ls\n   ```\n2. next'), [
    '1. run',
    '   ╭─ sh',
    '   │ # no heading',
    '   │',
    '   │   ls',
    '   ╰─',
    '2. next',
  ]);
});

t.test('tables line up, wrap, and become records where no columns fit', async (t) => {
  const table = 'Sizes:\n| Name | Size |\n|---|--:|\n| 你好 | 1 |\n| `a\\|b` and more words | 200 |';
  t.same(lines(table), [
    'Sizes:',
    'Name               │ Size',
    '───────────────────┼─────',
    '你好               │    1',
    'a|b and more words │  200',
  ]);
  t.same(lines(table, 20).slice(-2), ['a|b and     │  200', 'more words  │']);
  t.same(lines(table, 14).slice(1, 4), ['Name: 你好', 'Size: 1', '']);
  t.match(lines('a|b\n-|-\n1|2|3').at(-1), '2 | 3');
});

t.test('emphasis, code and links', async (t) => {
  t.same(styled('**a *b*** `c` ~~d~~ snake_case_name ~/x ~/y'), [
    ['a ', 'strong'],
    ['b', 'strongEmphasis'],
    ['c', 'code'],
    ['d', 'struck'],
  ]);
  t.same(lines('[https://a.test](https://b.test) <i>&lt;', 60), ['https://a.test (https://b.test) <i><']);
  t.same(styled('```js\nconst a = "b" // c'), [
    ['const', 'codeKeyword'],
    ['"b"', 'codeString'],
    ['// c', 'codeComment'],
  ]);
  for (const language of ['constructor', 'extend', '__proto__']) t.same(styled(`\`\`\`${language}\nconst a`), []);
  t.notMatch(lines('&#27;[2J [a](b&#x1b;c) `&#7;` <http://a.test/&#27;>').join(''), /[\x00-\x1f]/);
});

t.test('a grammar loads when its language is first drawn, after those that it extends', async (t) => {
  for (const language of ['tsx', 'C++', 'php', 'py', 'rs']) {
    const code = `\`\`\`${language}\nreturn`;
    t.same(styled(code), []);
    await loadWantedLibraries();
    t.same(styled(code), [['return', 'codeKeyword']], language);
  }
});

t.test('a code block is given back as written, however many pieces it took', async (t) => {
  const code = `${'\tx = 1\n\nif y:\n'.repeat(200)}${'long '.repeat(3000)}\nend`;
  t.same(codeBlocksOf(textEntry('assistant', `a\n\`\`\`py\n${code}\n\`\`\`\n- b\n  ~~~\n  c\n  ~~~`)), [
    { language: 'py', text: code },
    { language: '', text: 'c' },
  ]);
});

const FRAGMENTS = [
  ['\n', '\n', '\n\n', ' ', ' ', '\t', 'word ', 'a'.repeat(50), '\n# ', '\n- ', '\n  - ', '\n12. ', '\n> ', '> > '],
  ['\n```js\n', '\n```\n', '\n---\n', '\n===\n', '\n- [x] ', '\n|a|b|\n|-|:-:|\n', '|', ' | ', '**', '*', '`', '~~'],
  ['[x](http://a.test)', '<br>', '&#27;', '\x1b[31m', '\x1b]0;x\x07', '\r', '"', '// '],
  ['你好世界', '한글', '👩‍👩‍👧', '🇯🇵', '❤️', 'e\u0301', '\u0301', '\u200d', 'ｗ', 'नमस्ते'],
].flat();

t.test('no text leaves its pane, and streaming it draws what drawing it whole does', async (t) => {
  const random = randomSource(6);
  for (let round = 0; round < 300; round++) {
    const pick = () => FRAGMENTS[random(FRAGMENTS.length)].repeat(random(400) === 0 ? 900 : 1);
    const text = Array.from({ length: 1 + random(80) }, pick).join('');
    const width = 4 + random(90);
    let transcript = EMPTY_TRANSCRIPT;
    for (let at = 0; at < text.length;) {
      transcript = appendDelta(transcript, 'assistant', 'm', text.slice(at, (at += 1 + random(text.length >> 2 || 1))));
      replyParts(transcript.entries[0], width).rows(0);
    }
    const whole = draw(text, width);
    const isSame = JSON.stringify(rowsOf(transcript.entries[0], width)) === JSON.stringify(whole);
    const stray = whole.find((row) => rowWidth(row) > width || /[\x00-\x08\x0a-\x1f]/.test(textOf(row)));
    if (!isSame || stray) return t.fail('a counter-example', { text, width, isSame, stray });
    // Only a pane too narrow for a wide character may clip.
    if (width > 20 && whole.some((row) => textOf(row).includes('…'))) return t.fail('clipped', { text, width });
  }
  t.pass('300 texts');
});

t.test('however long one block is, a part of it is small and no word is lost', async (t) => {
  const units = { '': 'word ', '```\n': 'word\n', '- a\n': '- word\n', 'a|b\n-|-\n': 'word|2\n' };
  for (const [start, unit] of Object.entries(units)) {
    const entry = textEntry('assistant', start + unit.repeat(5000));
    const parts = replyParts(entry, 80);
    t.ok(Array.from({ length: parts.count }).every((_, part) => parts.source(part).length <= 4000));
    t.equal(rowsOf(entry, 80).map(textOf).join(' ').match(/word/g).length, 5000);
  }
});

t.test('a view that is scrolled back holds still while its reply grows', async (t) => {
  const screen = new SimulatedScreen();
  const say = (text) => screen.emit('message.delta', { id: 'm', text });
  say(`\`\`\`js\n${Array.from({ length: 100 }, (_, n) => `let a${n};\n`).join('')}`).press('PgUp');
  const before = screen.rows('chat');
  for (let n = 0; n < 200; n++) say(n === 100 ? '```\n' : 'more\n');
  t.same(screen.rows('chat'), before);
});

t.test('thinking is dimmed, and folds by key or by setting', async (t) => {
  const messages = [{ role: 'reasoning', id: 'r', text: '**Plan**\n\nlook first' }];
  const screen = new SimulatedScreen({ messages });
  t.same(screen.frame.panes.chat.rows[0].at(-1), ['Plan', 'thinking']);
  t.same(screen.press('Alt+R').rows('chat'), ['∴ Thinking · Alt+R unfolds']);
  const folded = new SimulatedScreen({ messages, info: { show_reasoning: false } });
  t.equal(folded.rows('chat').length, 1);
  t.equal(folded.press('Alt+R').rows('chat').length, 3);
});

t.test('tool_progress decides how much of the calls the chat shows', async (t) => {
  const call = (id, state) => ({ role: 'tool', id, name: 'read', summary: id, state, output: `in ${id}` });
  const messages = [call('a', 'succeeded'), call('b', 'succeeded'), call('c', 'failed')];
  const shown = (tool_progress) =>
    new SimulatedScreen({ columns: 100, messages, info: { tool_progress } }).rows('chat');
  t.same(shown('off'), []);
  t.same(shown('new'), ['✓ read a', '✗ read c · failed']);
  t.equal(shown('all').length, 3);
  t.same(shown('verbose').slice(0, 2), ['✓ read a', '  │ in a']);
});
