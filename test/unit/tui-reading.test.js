import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { copyToClipboard } from '#lib/tui/effects/clipboard.js';
import { Decoder } from '#lib/tui/input/decoder.js';
import { library } from '#lib/tui/markdown/libraries.js';
import { loadWantedLibraries } from '#lib/tui/markdown/on-demand.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

library('inline');
await loadWantedLibraries();

const replies = (...texts) => texts.map((text, n) => ({ role: 'assistant', id: `m${n}`, text }));
const screenWith = (...texts) => new SimulatedScreen({ messages: replies(...texts) });
const filler = 'filler\n'.repeat(100);
const copied = (screen) => screen.effectsOf('copy').map(({ text }) => text);
const mouse = (screen, action, column, row) => screen.send({ type: 'mouse', action, column, row });

function marked(screen, style) {
  return screen.frame.panes.chat.rows.flatMap((row) => row.filter((span) => span[1] === style).map(([text]) => text));
}

function currentLine(screen) {
  const index = screen.frame.panes.chat.rows.findIndex((row) => row.some(([, style]) => style === 'foundCurrent'));
  return screen.rows('chat')[index]?.trim();
}

t.test('search goes from match to match, wraps round, and holds still', async (t) => {
  const screen = screenWith(`1 needle\n${filler}2 Needle\n${filler}`, '3 needle needle').press('Ctrl+S').type('needle');
  t.same([currentLine(screen), marked(screen, 'found')], ['3 needle needle', ['needle']]);
  screen.emit('message.delta', { id: 'later', text: filler });
  t.equal(currentLine(screen), '3 needle needle');
  t.equal(currentLine(screen.press('Enter', 'Enter')), '2 Needle');
  t.equal(currentLine(screen.press('Up')), '1 needle');
  t.equal(currentLine(screen.press('Up')), '3 needle needle');
  t.same(screen.frame.panes.search.border.bottomRight, [['wrapped', 'attention']]);
  t.equal(currentLine(screen.press('Down')), '1 needle');
  t.equal(currentLine(screen.press('Ctrl+U').type('Nee')), '2 Needle');
  t.ok(screen.press('Esc').rows('chat').includes('  2 Needle'));
  t.same(marked(screen, 'foundCurrent'), []);
  t.same(screen.press('Ctrl+S').type('(x').frame.panes.search.border.bottomRight, [['no match', 'bad']]);
});

t.test('search sees through marks and wrapping', async (t) => {
  const find = (text, query) => marked(screenWith(text).press('Ctrl+S').type(query), 'foundCurrent').join('|');
  t.equal(find('use **the** `key` now', 'the key'), 'the| |key');
  t.equal(find(`${'x'.repeat(70)} one two`, 'one two'), 'one|two');
  t.equal(find(`${'好'.repeat(36)}世界`, '世界'), '世|界');
});

t.test('neither search keys nor the mouse answer an approval', async (t) => {
  const screen = screenWith('yes').press('Ctrl+S').emit('approval.request', approval('p')).wait(2000);
  screen.type('y').press('Enter').wait(2000).press('Esc').wait(2000);
  for (let row = 0; row < 24; row++)
    for (const action of ['press', 'release', 'wheel-up']) mouse(screen, action, 3, row);
  t.same(screen.wait(2000).answers, []);
  t.ok(screen.frame.panes.popup);
});

t.test('copying by command and by key', async (t) => {
  const last = 'Try\n```js\na()\n```\nor\n```\nb()\n```';
  const run = (line) => screenWith('**first**', '```\nonly\n```', last).paste(line).press('Enter');
  t.same(
    ['/copy', '/copy 1', '/copy -2 code'].flatMap((line) => copied(run(line))),
    [last, '**first**', 'only'],
  );
  t.same(copied(run('/copy 3 code 2')), ['b()']);
  t.same(copied(run('/copy code').press('Down', 'Enter')), ['b()']);
  for (const line of ['/copy 0', '/copy 4', '/copy x', '/copy 1 code'])
    t.same([copied(run(line)), run(line).draft], [[], line]);
  t.same(copied(screenWith('plain').press('Alt+W')), ['plain']);
  t.same(copied(screenWith(last).press('Alt+W', 'Down', 'Enter')), ['a()']);
  t.match(screenWith().press('Alt+W').state.hint, 'no reply');
});

t.test('the wheel scrolls the pane under it', async (t) => {
  const calls = Array.from({ length: 30 }, (_, n) => ({
    role: 'tool',
    id: `c${n}`,
    name: 'a',
    summary: '',
    state: 'succeeded',
  }));
  const scrolledBy = (column) => {
    const { anchors } = mouse(new SimulatedScreen({ columns: 100, messages: calls }), 'wheel-up', column, 5).state;
    return Object.keys(anchors);
  };
  t.same([scrolledBy(5), scrolledBy(70)], [['chat'], ['tools']]);
});

t.test('dragging copies the text of one pane, as it was under the pointer', async (t) => {
  const long = `call(${'word '.repeat(12)})`;
  const screen = screenWith(`你好 there\n\`\`\`\nif a:\n\n  ${long}\n\`\`\``);
  mouse(mouse(screen, 'press', 6, 1), 'drag', 75, 7);
  screen.emit('message.delta', { id: 'later', text: filler });
  t.equal(marked(screen, 'selection')[0], '好 there');
  t.same(copied(mouse(screen, 'release', 75, 7)), [`好 there\nif a:\n\n  ${long}`]);
  t.equal(screen.rows('chat')[0], '  filler', 'the chat follows again');
  t.equal(copied(mouse(mouse(screen, 'press', 6, 1), 'release', 6, 1)).length, 1, 'a click copies nothing');
});

t.test('mouse reports never become keys, however they are split', async (t) => {
  const bytes = Buffer.from('\x1b[<64;5;7M\x1b[<2;1;1M\x1b[<0;2;3m\x1b[M yya');
  for (let cut = 0; cut < bytes.length; cut++) {
    const decoder = new Decoder();
    t.same(
      [...decoder.push(bytes.subarray(0, cut)), ...decoder.push(bytes.subarray(cut))],
      [
        { type: 'mouse', action: 'wheel-up', column: 4, row: 6 },
        { type: 'mouse', action: 'release', column: 1, row: 2 },
        { type: 'mouse', action: 'press', column: 88, row: 88 },
        { type: 'text', text: 'a' },
      ],
    );
  }
});

t.test('the clipboard: the first program that works, else OSC 52, and always that under SSH', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'clipboard-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  for (const [name, script] of Object.entries({ xclip: 'exit 1', xsel: '/bin/cat > "$0.got"' })) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(folder, name), 0o755);
  }
  async function copy(env, text = 'é\x07') {
    const written = [];
    const access = { env: { PATH: folder, ...env }, platform: 'linux', writeToTerminal: (out) => written.push(out) };
    return [await copyToClipboard(text, 'it', access), ...written];
  }
  t.same(await copy({ DISPLAY: 'none', WAYLAND_DISPLAY: 'none' }), ['Copied it']);
  t.equal(readFileSync(join(folder, 'xsel.got'), 'utf8'), 'é\x07');
  const sent = ["Sent it to the terminal's clipboard", '\x1b]52;c;w6kH\x07'];
  t.same(await copy({ WAYLAND_DISPLAY: 'none' }), sent);
  t.same(await copy({ DISPLAY: 'none', SSH_TTY: 'some' }), sent);
  t.match((await copy({}, 'x'.repeat(800_000))).join(), /^Too long[^\x1b]*$/);
});
