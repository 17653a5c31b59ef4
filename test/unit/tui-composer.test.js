import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { findFiles } from '#lib/engine/gateway/workspace-files.js';
import { localWorkspace } from '#lib/engine/workspace/local/workspace.js';
import { attachMentions } from '#lib/client/mentions.js';
import { homeAt } from '#lib/config/home.js';
import { HistoryFile } from '#lib/tui/effects/history-file.js';
import { describeKeys } from '#lib/tui/input/keymap.js';
import { rebind } from '#lib/tui/input/rebind.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const NAMES = ['/compress', '/context', '/reasoning', '/review'];
const CATALOG = {
  pairs: NAMES.map((name) => [name, 'A command']),
  canon: Object.fromEntries(NAMES.map((name) => [name, name])),
  sub: { '/reasoning': ['show', 'hide'] },
  usage: {},
};
const LONG = Array.from({ length: 50 }, (_, n) => `line ${n} @secret`).join('\n');

const tell = (screen, event) => screen.send({ type: 'composer', event });
const withCatalog = () => tell(new SimulatedScreen(), { type: 'catalog_loaded', catalog: CATALOG });
const sent = (screen) => screen.effectsOf('submit').map(({ text }) => text);

t.test('undo goes back by words, and redo forward', async (t) => {
  const screen = new SimulatedScreen().type('one two three').press('Backspace', 'Backspace', 'Ctrl+C');
  const seen = Array.from({ length: 5 }, () => screen.press('Ctrl+_').draft);
  t.same(seen, ['one two thr', 'one two three', 'one two', 'one', '']);
  t.equal(screen.press('Alt+_', 'Alt+_').draft, 'one two');
  t.equal(screen.type('!').press('Alt+_').draft, 'one two!');
});

t.test('readline keys, and a backslash for a new line', async (t) => {
  const draftAfter = (text, ...keys) => new SimulatedScreen().type(text).press(...keys).draft;
  t.equal(draftAfter('a😀', 'Alt+X'), '😀a');
  t.equal(draftAfter('one TWO THREE', 'Alt+<', 'Alt+U', 'Alt+L', 'Alt+C'), 'ONE two Three');
  t.equal(draftAfter('one two', 'Ctrl+W', 'Ctrl+W', 'Ctrl+Y', 'Alt+Y'), 'two');
  t.equal(draftAfter('one\\', 'Enter'), 'one\n');
  t.equal(draftAfter('!ls \\', 'Enter'), '!ls \\\n');
});

t.test('a large paste is one chip, even in parts, and is sent whole as a message', async (t) => {
  const screen = new SimulatedScreen().paste('/exit\n').paste(LONG).paste('\nend');
  t.equal(screen.draft, '[Pasted #1: 52 lines]');
  t.equal(screen.press('Left').state.draft.caret, 0);
  t.equal(screen.press('Right', 'Backspace').draft, '');
  t.equal(screen.press('Ctrl+_', 'Ctrl+W').draft, '');
  screen.press('Ctrl+Y', 'Enter');
  t.same(screen.effects, [{ type: 'submit', text: `/exit\n${LONG}\nend`, inputId: 'input-1' }]);
});

t.test('the arrows walk the history and come back to the draft; Ctrl+R searches it', async (t) => {
  const screen = tell(new SimulatedScreen(), { type: 'history_loaded', entries: ['fix a', 'two\nrows', 'fix b'] });
  screen.type('mine');
  const seen = ['Up', 'Up', 'Up', 'Up', 'Down', 'Down', 'Down'].map((key) => screen.press(key).draft);
  t.same(seen, ['fix b', 'two\nrows', 'fix a', 'fix a', 'two\nrows', 'fix b', 'mine']);
  screen.press('Ctrl+U', 'Ctrl+R').type('FIX');
  t.same(screen.rows('suggestions'), ['› fix b', '  fix a']);
  t.equal(screen.press('Ctrl+R', 'Enter').draft, 'fix a');
  t.same(sent(screen), []);
});

t.test('commands and arguments complete, and a unique prefix runs', async (t) => {
  const screen = withCatalog().type('/rsn').press('Tab');
  t.same(screen.rows('suggestions'), ['› show  Show its thinking in the chat', '  hide  Hide its thinking']);
  t.match(withCatalog().type('/loop 5m look --t').rows('suggestions')[0], '› --times');
  screen.press('Down', 'Tab', 'Enter').type('/comp now').press('Enter');
  t.equal(screen.type('/co').press('Enter').draft, '/context ', 'a prefix of two is filled in, not run');
  t.same(
    screen.effectsOf('run_command').map(({ line }) => line),
    ['/reasoning hide ', '/compress now'],
  );
});

t.test('Tab and Esc act on an open list before a request or the turn', async (t) => {
  const screen = withCatalog().type('/rev').emit('approval.request', approval('p1')).wait(1000);
  const { popup, suggestions } = screen.frame.panes;
  t.ok(popup.rect.top + popup.rect.height <= suggestions.rect.top, 'the list hides none of the request');
  t.equal(screen.press('Tab').draft, '/review ');
  screen.press('Backspace', 'Esc');
  t.same([screen.effectsOf('interrupt'), screen.frame.panes.suggestions], [[], undefined]);
  t.equal(screen.press('Esc').effectsOf('interrupt').length, 1);
});

t.test('files complete, and mentions go with the message', async (t) => {
  const screen = new SimulatedScreen().type('see @no');
  tell(screen, { type: 'files_found', query: 'no', paths: ['my notes.md'] });
  screen.press('Enter').type('and (@a.js), me@example.com').press('Enter');
  t.same(screen.effectsOf('submit')[0].mentions, ['my notes.md', 'a.js']);
});

t.test('a message that comes back while the editor is open is kept', async (t) => {
  const screen = new SimulatedScreen().type('mine').press('Ctrl+G');
  screen.emit('prompt.returned', { inputs: [{ input_id: 'q', text: 'queued' }] });
  t.equal(tell(screen, { type: 'editor_closed', text: 'edited\n' }).draft, 'queued\nedited');
});

t.test('a command that is typed after a message came back does not join it', async (t) => {
  const screen = new SimulatedScreen();
  screen.emit('prompt.returned', { inputs: [{ input_id: 'q', text: 'fix src' }] });
  t.equal(screen.type('/redo').draft, '/redo');
  t.equal(screen.press('Enter').press('Ctrl+Y').type('/lib').draft, 'fix src/lib');
});

t.test('keys are rebound, and hints follow', async (t) => {
  t.teardown(() => rebind(undefined));
  const keys = {
    composer: { submit: 'ctrl+q', newline: ['enter'] },
    approval: { allow: 'o' },
    anywhere: { quit: 'f9' },
  };
  t.equal(rebind(keys), undefined);
  const screen = new SimulatedScreen();
  t.match(screen.rows('chat').join(), /F9 +quit/);
  t.same(sent(screen.type('a').press('Enter').type('b').press('Ctrl+Q')), ['a\nb']);
  t.match(describeKeys(), /Ctrl\+Q +Send/);
  screen.emit('approval.request', approval('p1'));
  t.match(screen.rows('popup').join(), 'answer with o or n');
  t.same(screen.wait(500).type('o').wait(500).answers, ['p1 once']);
});

t.test("a dialog's hints name the keys that work in it", async (t) => {
  t.teardown(() => rebind(undefined));
  const keys = {
    composer: { submit: 'Alt+Enter', newline: 'Enter' },
    question: { 'previous-choice': 'F2', 'next-choice': 'F3' },
  };
  t.equal(rebind(keys), undefined);
  const open = (prompt) => new SimulatedScreen({ prompts: [prompt] }).wait(500);
  const shown = (screen) => screen.rows('popup').join();
  t.match(shown(open(approval('A')).type('e').wait(500)), 'Alt+Enter review');
  const reason = open(approval('A')).type('r').wait(500);
  t.match(shown(reason), 'Alt+Enter deny');
  t.same(reason.press('Alt+Enter').answers, ['A deny']);
  const question = open({ kind: 'clarify', prompt_id: 'Q', title: 'Question', question: 'Which?', choices: ['one'] });
  t.match(shown(question), 'F2/F3 choose');
  t.match(shown(question.press('F2', 'Enter')), 'Alt+Enter answer');
});

t.test('bad bindings are refused whole', async (t) => {
  for (const [keys, problem] of [
    [{ composer: { undo: 'Ctrl+A' } }, 'Ctrl+A is bound to both composer.undo and composer.line-start'],
    [{ composer: { undo: 'Ctrl+Z' } }, 'both composer.undo and anywhere.suspend'],
    [{ composer: { und: 'F2' } }, 'keys.composer.und is not an action'],
    [{ compose: {} }, 'keys.compose is not a context'],
    [{ composer: { undo: 'Hyper+Z' } }, '"Hyper+Z" is not a key'],
    [{ composer: { undo: 'u' } }, 'typed as text'],
    [{ approval: { allow: 'Enter', confirm: 'F2' } }, 'Enter alone never answers'],
    [{ anywhere: { interrupt: [], cancel: 'Ctrl+Shift+F5' } }, 'to stop a turn'],
    [{ composer: { submit: [] } }, 'needs a key'],
    ['vim', 'keys must be a section'],
  ]) {
    t.match(rebind(keys), problem);
  }
  t.match(describeKeys(), /Enter +Send/);
});

t.test('the history file is private and bounded, takes several writers, and keeps no secret', async (t) => {
  const home = homeAt(t.testdir({ '.env': 'MY_KEY=plain-looking-value\n' }));
  const [one, other] = [new HistoryFile(home), new HistoryFile(home)];
  const secrets = [`use sk-${'a'.repeat(30)}`, 'try plain-looking-value', '/config set model.api_key abc', ' hidden'];
  const lines = Array.from({ length: 40 }, (_, n) => `line\n${n}`);
  await Promise.all([...secrets, ...lines].map((text, n) => (n % 2 ? one : other).add(text)));
  t.same(new Set(await one.read()), new Set(lines));
  for (let n = 0; n < 60; n++) await one.add(`${n} `.padEnd(19_000, '.'));
  const folder = join(home.own, 'history');
  const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  t.same(modes, [0o600, 0o600]);
  t.match((await other.read()).at(-1), /^59 /);
});

t.test('a path that is typed in full is found though the list lacks it, unless it is ignored', async (t) => {
  const folder = scratch(t, { '.gitignore': '.env\n', '.env': '' });
  const workspace = localWorkspace(folder, { shellEnv: {} });
  await findFiles(workspace, {}, '', 1);
  writeFiles(folder, { 'src/zebra.ts': '' });
  t.same((await findFiles(workspace, {}, 'src/zebra.ts', 1)).paths, ['src/zebra.ts']);
  t.same((await findFiles(workspace, {}, '.env', 1)).paths, []);
});

t.test('with too many files, the list says so, and so does a mention that is not found', async (t) => {
  const screen = new SimulatedScreen().type('@no');
  tell(screen, { type: 'files_found', query: 'no', paths: ['notes.md'], truncated: true });
  t.match(JSON.stringify(screen.frame.panes.suggestions.border), 'too many to search');
  const said = [];
  const link = { request: async () => ({ paths: [], truncated: true }) };
  t.equal(await attachMentions(link, ['src/far.js', 'team'], [], (message) => said.push(message)), undefined);
  t.same(said, ["@src/far.js goes as a name only: it is not among the workspace's files."]);
});
