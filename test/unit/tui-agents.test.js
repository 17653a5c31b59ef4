import t from 'tap';
import { Alerts } from '#lib/tui/effects/alerts.js';
import { farewell, whatGoesOn } from '#lib/tui/farewell.js';
import { approval, randomSource, SimulatedScreen, snapshot } from '../support/screen-state.js';

const PROJECT = '/home/me/project';
const DIFF = `diff --git a/a.js b/a.js
--- a/a.js
+++ b/a.js
@@ -1,3 +1,3 @@
 one
-two
+deux
 three
diff --git a/b.js b/b.js
--- a/b.js
+++ b/b.js
@@ -7,1 +7,2 @@
 seven
+eight
`;
const CHANGES = {
  branch: 'hermes/c',
  base: 'main',
  files: 2,
  added: 2,
  removed: 1,
  conflicts: [],
  diff: DIFF,
  revision: 'r1',
};

function row(id, state, more) {
  const place = { cwd: PROJECT, project: PROJECT, branch: `hermes/${id}` };
  return {
    id,
    session_id: id,
    kind: 'detached',
    title: `Task ${id}`,
    state,
    since: 0,
    cost_usd: 0.5,
    live: true,
    ...place,
    ...more,
  };
}

const asking = (id, more) =>
  row(id, 'needs_you', { wants: { kind: 'approval', text: `touch ${id}`, prompt_id: `p-${id}` }, ...more });
const finished = (id) => row(id, 'to_review', { changes: { files: 2, added: 2, removed: 1, merges: true } });
const question = {
  kind: 'clarify',
  prompt_id: 'p-a',
  title: 'Question',
  question: 'Which?',
  choices: ['cursor', 'offset'],
};

class Sessions extends SimulatedScreen {
  hear(event) {
    return this.send({ type: 'agents', event });
  }

  list(rows) {
    return this.hear({ type: 'rows', rows, project: PROJECT });
  }

  glance(id, prompts = [approval(`p-${id}`)]) {
    return this.hear({ type: 'tail', sessionId: id, event: snapshot({ session_id: id, prompts }) });
  }

  get task() {
    return this.state.agents.guest.draft.text;
  }

  /** As "SESSION PROMPT CHOICE". */
  get given() {
    const answers = this.effectsOf('for_session');
    return answers.map(({ sessionId, effect }) => `${sessionId} ${effect.promptId} ${effect.choice ?? effect.answer}`);
  }

  asked(what) {
    return this.effectsOf('agents').flatMap(({ request }) => (request.what === what ? request : []));
  }

  shown(pane) {
    const { border = {}, rows } = this.frame.panes[pane];
    const all = [border.topLeft, border.topRight, ...rows, border.bottomLeft, border.bottomRight];
    return all.map((each = []) => each.map(([text]) => text).join('')).join('\n');
  }
}

const open = (rows, options) => new Sessions(options).list(rows).press('Alt+A');
const withRequests = (options) =>
  open([asking('a'), asking('b')], options)
    .glance('a')
    .wait(400);

function reviewing(options) {
  const screen = open([finished('c')], options).press('Ctrl+O');
  return screen.hear({ type: 'reviewed', target: finished('c'), changes: CHANGES });
}

t.test('rows stand under their states, with what each wants, does or holds', async (t) => {
  const working = row('w', 'working', { progress: { done: 2, total: 5 }, activity: `${PROJECT}/README.md` });
  const screen = open([asking('a'), working, finished('c'), row('far', 'working', { project: '/home/me/other' })]);
  t.match(
    screen.shown('sessions'),
    /NEEDS YOU 1\n›\? Task a +0s\n +touch a *\n\nWORKING 1\n ● Task w.*\n +2\/5 README.md *\n\nTO REVIEW 1\n ✓ Task c.*\n +\+2 -1 {2}merges/,
  );
  t.match(screen.shown('sessions'), '1 needs you · $1.50');
  t.notMatch(screen.shown('sessions'), 'Task far');
  t.match(screen.press('Ctrl+A').shown('sessions'), /all projects[^]*Task far · other/);
  t.match(screen.press('Ctrl+S').type('readme').shown('sessions'), /^Sessions · “readme”\n\nWORKING 1\n›● Task w/);
  t.match(screen.press('Enter', 'Esc').shown('sessions'), 'Task a', 'Esc clears the search before it closes');
});

t.test('what needs the user is counted and listed, whatever its project', async (t) => {
  const screen = new Sessions().list([asking('a', { project: '/else' }), asking('s1')]);
  t.match(screen.shown('status'), '1 needs you: Alt+A', 'but not the session on show');
  t.match(screen.frame.title, '1 needs you');
  t.equal(screen.frame.panes.popup, undefined);
  t.match(screen.wait(1000).type('y').wait(1000), { draft: 'y', given: { length: 0 } });
  t.match(screen.press('Alt+A').shown('sessions'), '›? Task a · else');
});

t.test('the bell rings once for each new request, and names no command', async (t) => {
  let written = '';
  const alerts = new Alerts((output) => (written += output), { TERM: 'xterm-kitty' });
  alerts.takeFocusReports([{ type: 'key', name: 'FocusOut' }]);
  const screen = new Sessions();
  for (const rows of [[asking('a')], [asking('a'), asking('b')], [asking('a'), asking('b', { cost_usd: 2 })]])
    alerts.observe(screen.list(rows).state);
  t.equal(written, '\x07\x1b]9;hermes-tui: A session needs you in project\x07');
});

t.test('an answer goes to the chosen session, and the next request must arm anew', async (t) => {
  const screen = withRequests().type('y').wait(250);
  t.same(screen.given, ['a p-a once']);
  t.equal(screen.state.agents.chosenId, 'b');
  t.same(screen.press('Enter').effectsOf('switch'), [], 'a late Enter opens nothing');
  screen.glance('b').type('y').wait(1000);
  t.same(screen.given, ['a p-a once']);
  t.match(screen.shown('field'), 'came too early');
  t.same(screen.type('n').wait(250).given, ['a p-a once', 'b p-b deny']);
  t.same(screen.answers, [], 'none went to the chat');
});

t.test('the chat’s own request neither arms nor is answered behind the list', async (t) => {
  const screen = open([finished('c')], { prompts: [approval('own')] }).wait(1000);
  screen.type('y').wait(1000).press('Backspace', 'Esc').type('y').wait(1000);
  t.same([screen.answers, screen.given], [[], []]);
});

t.test('a key that is held is dropped when its request goes, or the choice moves', async (t) => {
  const gone = withRequests()
    .type('y')
    .list([asking('b')])
    .glance('b')
    .wait(2000);
  const scrolled = withRequests()
    .type('y')
    .send({ type: 'wheel', widget: 'sessions', direction: 1 })
    .glance('b')
    .wait(2000);
  const covered = withRequests().type('y').press('F1').wait(2000).press('Esc').wait(2000);
  const late = withRequests().press('Down').glance('a').wait(2000).type('y').wait(2000);
  t.same([gone.given, scrolled.given, covered.given, late.given], [[], [], [], []]);
});

t.test('typing a task, a reply, a name or a search never answers', async (t) => {
  const random = randomSource(20);
  const words = ['yes', 'no', 'add', 'say', 'deny', 'rename', 'you', 'by', 'edit', 'fix', 'a y', 'n n'];
  for (let round = 0; round < 200; round++) {
    const screen = open([asking('a'), asking('b')]);
    const key = [undefined, undefined, 'Ctrl+T', 'Ctrl+S'][random(4)];
    const text = Array.from({ length: 3 }, () => words[random(words.length)]).join(' ');
    const arrival = random(text.length);
    if (key) screen.press(key);
    for (const [index, letter] of text.split('').entries()) {
      if (index === arrival) screen.glance(screen.state.agents.chosenId ?? 'a').wait(index === 0 ? random(800) : 0);
      screen.type(letter, random(240));
    }
    screen.wait(2000);
    const typed = key ? screen.state.agents.field.draft.text : screen.task;
    if (screen.given.length > 0 || typed !== text)
      return t.fail(`round ${round}: ${text} became ${typed}, ${screen.given.join()}`);
  }
  t.pass();
});

t.test('the whole dialog works beside the list: a reason, a rule, and Enter for what destroys', async (t) => {
  const reasoned = withRequests().type('r').wait(250).type('not now').press('Enter');
  t.match(reasoned.effectsOf('for_session'), [{ effect: { choice: 'deny', reason: 'not now' } }]);
  const backed = withRequests().type('r').wait(250).press('Esc');
  t.match(backed.shown('popup'), 'y allow', 'Esc leaves the field, not the list');

  const ruled = open([asking('a')]).glance('a', [
    approval('p-a', { choices: ['once', 'always', 'deny'], rules: ['touch *'] }),
  ]);
  t.same(ruled.wait(400).type('a').wait(600).press('Enter').given, ['a p-a always']);

  const grave = open([asking('a')]).glance('a', [approval('p-a', { destructive: true })]);
  t.same(grave.wait(400).type('y').wait(600).given, []);
  t.same(grave.press('Enter').given, ['a p-a once']);
});

t.test('Tab gives a request the whole width, and its arrows', async (t) => {
  const screen = withRequests().press('Tab', 'Down');
  t.match(screen.frame.panes, { sessions: undefined, popup: { rect: { left: 0, width: 80 } } });
  t.equal(screen.state.agents.chosenId, 'a');
  t.match(screen.type('y').wait(250).frame.panes, { sessions: Object });
});

t.test('a question is answered by number or in words, and leaving does not skip it', async (t) => {
  const asked = () =>
    open([asking('a')])
      .glance('a', [question])
      .wait(400);
  t.same(asked().type('2').press('Enter').given, ['a p-a offset']);
  t.same(asked().type('by date').press('Ctrl+T', 'Enter').given, ['a p-a by date']);
  t.match(asked().press('Esc'), { given: { length: 0 }, state: { overlay: undefined } });
  t.same(
    open([finished('c')])
      .type('y')
      .press('Enter')
      .asked('start'),
    [],
    'nor does a stray answer start a task',
  );
  const unsure = asked().type('keyset').press('Enter');
  t.match(unsure.shown('field'), 'This starts a new task, and answers nothing');
  t.same(unsure.asked('start'), []);
  t.match(unsure.press('Enter').asked('start'), [{ text: 'keyset' }]);
});

t.test('a background task shows its own request first', async (t) => {
  const screen = open([asking('task', { session_id: 'a', kind: 'task' })]);
  screen
    .glance('a', [approval('p-a'), approval('p-task')])
    .wait(400)
    .type('y')
    .wait(250);
  t.same(screen.given, ['a p-task once']);
});

t.test('words that are refused come back', async (t) => {
  const screen = open([finished('c')])
    .type('fix it')
    .press('Enter');
  const refuse = (what) => screen.hear({ type: 'refused', request: screen.asked(what)[0], message: 'No room.' });
  t.match(screen.asked('start'), [{ text: 'fix it', cwd: PROJECT, mode: 'manual' }]);
  t.equal(screen.task, '');
  t.match(refuse('start').shown('field'), /No room\.\n› fix it/);
  t.match(screen.press('Ctrl+T', 'Enter').asked('reply'), [{ text: 'fix it', target: { session_id: 'c' } }]);
  t.match(refuse('reply').press('Ctrl+T').shown('field'), /Reply to Task c\n\n› fix it/);
  t.match(farewell(screen.state), 'Not sent:\nfix it');
});

t.test('each session keeps its draft and its place', async (t) => {
  const messages = Array.from({ length: 60 }, (_, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    id: `m${n}`,
    text: `line ${n}`,
  }));
  const screen = new Sessions({ messages }).type('half a thought').press('PgUp', 'PgUp');
  const place = screen.rows('chat');
  screen
    .list([finished('c'), row('s1', 'done')])
    .press('Alt+A', 'Enter')
    .type('for c');
  t.same(screen.effectsOf('switch'), [{ type: 'switch', sessionId: 'c' }]);
  screen.send(snapshot({ session_id: 'c', messages: messages.slice(0, 2) }));
  t.equal(screen.draft, 'for c');
  t.match(farewell(screen.state), /for c\n.*\nhalf a thought/);
  screen.press('Alt+A', 'Down', 'Enter').send(snapshot({ messages }));
  t.equal(screen.draft, 'half a thought');
  t.same(screen.rows('chat'), place);
  screen.press('Alt+A', 'Up', 'Enter').send({ type: 'switch_refused', message: 'It has gone.' });
  t.equal(screen.draft, 'half a thought', 'also when the other cannot be opened');
});

t.test('comments keep their lines and sides, and go as one request', async (t) => {
  const screen = reviewing().press('Right').type('cwhy?').press('Enter').type(']jjcand nine').press('Esc');
  t.match(screen.shown('review'), /- two.*\n +┃ why\?[^]*\+ eight.*\n +┃ and nine[^]*s send 2 comments/);
  screen.press('Esc').press('Ctrl+O');
  const moved = DIFF.replace('@@ -7,1 +7,2 @@\n', '@@ -7,1 +7,3 @@\n+new\n');
  screen.hear({ type: 'reviewed', target: finished('c'), changes: { ...CHANGES, diff: moved, revision: 'r2' } });
  t.match(screen.shown('review'), /\+ eight.*\n +┃ and nine/, 'also after closing, and when the line has moved');
  const [request, ...more] = screen.type('ss').asked('comment');
  t.same(request.comments, [
    { path: 'a.js', line: 2, side: 'old', quote: 'two', text: 'why?' },
    { path: 'b.js', line: 8, side: 'new', quote: 'eight', text: 'and nine' },
  ]);
  t.same(more, []);
  t.match(screen.hear({ type: 'refused', request, message: 'Busy.' }).shown('review'), 's send 2 comments');
});

t.test('a comment is edited in place, and goes when it is emptied', async (t) => {
  const screen = reviewing().press('Right').type('cwhy').press('Enter').type('c not?').press('Enter');
  t.match(screen.state.agents.comments.c, { length: 1, 0: { text: 'why not?' } });
  t.same(screen.type('c').press('Ctrl+U', 'Enter').state.agents.comments.c, []);
});

t.test('merging and discarding ask, and a merge names what was shown', async (t) => {
  const screen = reviewing().type('mx').type('xy');
  t.same([screen.asked('merge'), screen.asked('discard')], [[], []]);
  t.match(screen.type('m').shown('field'), 'Merge “Task c” into main? 2 files · +2 -1 · merges cleanly.');
  t.match(screen.press('Enter').asked('merge'), [{ revision: 'r1' }]);

  const overtaken = reviewing().type('m');
  overtaken.hear({ type: 'reviewed', target: finished('c'), changes: { ...CHANGES, revision: 'r2' } });
  t.same(overtaken.press('Enter').asked('merge'), [], 'a question about an older diff lapses');

  const [request] = screen.type('x').press('Enter').asked('discard');
  t.match(screen.hear({ type: 'done', request }).list([]).shown('field'), 'Alt+Z brings them back');
  t.match(screen.press('Alt+Z').asked('restore'), [{ target: { session_id: 'c' } }]);
});

t.test('a discard that found nothing says so, and offers no way back', async (t) => {
  const screen = reviewing();
  const [request] = screen.type('x').press('Enter').asked('discard');
  screen.hear({ type: 'done', request, output: 'There is nothing to discard.', isHalted: true }).list([]);
  t.match(screen.shown('field'), 'There is nothing to discard.');
  t.same(screen.press('Alt+Z').asked('restore'), []);
});

t.test('every line of a long diff can be reached, and the cursor stays in view', async (t) => {
  const lines = Array.from({ length: 200 }, (_, n) => `+line ${n}`);
  const diff = `--- /dev/null\n+++ b/long.js\n@@ -0,0 +1,200 @@\n${lines.join('\n')}\n`;
  const screen = open([finished('c')]).press('Ctrl+O');
  screen.hear({ type: 'reviewed', target: finished('c'), changes: { ...CHANGES, diff } });
  const cursor = () => screen.rows('review').find((text) => text.startsWith('▌'));
  for (const key of ['PgDn', 'PgDn', 'Down', 'PgUp', 'End', 'PgDn', 'PgUp', 'Home', 'Up'])
    t.ok(screen.press(key) && cursor(), key);
  screen.type('/line 150').press('Enter');
  t.match(cursor(), 'line 150');
  screen.press('End');
  t.match(cursor(), 'line 199');
});

t.test('at any size the panes fill the screen, and rows stay text', async (t) => {
  const title = '\x1b[2J{red-fg}漢字\n'.repeat(30);
  const rows = Array.from({ length: 60 }, (_, n) =>
    n ? row(`w${n}`, 'working', { title, activity: title }) : asking('a', { title }),
  );
  for (const [columns, height] of [
    [40, 10],
    [60, 16],
    [80, 24],
    [120, 40],
    [250, 70],
  ]) {
    const options = { columns, rows: height };
    for (const screen of [
      open(rows, options).glance('a'),
      open(rows, options).press('End'),
      reviewing(options).type('cx'),
    ]) {
      const panes = Object.entries(screen.frame.panes).filter(([, pane]) => pane);
      t.equal(
        panes.reduce((sum, [, { rect }]) => sum + rect.width * rect.height, 0),
        columns * height,
        `${columns}x${height}`,
      );
      t.notMatch(panes.map(([name]) => screen.shown(name)).join(), '\x1b');
    }
    t.match(open(rows, options).press('End').shown('sessions'), '›●', 'the chosen row is in view');
  }
});

t.test('quitting says what goes on', async (t) => {
  const { state } = new Sessions().list([asking('a'), row('w', 'working'), row('old', 'done')]);
  const left = {
    session_id: 's1',
    title: '',
    goes_on: [
      { kind: 'turn', title: 'x' },
      { kind: 'process', title: 'npm run dev' },
    ],
  };
  t.same(whatGoesOn(state, left).split('\n'), [
    'Still running. To return: hermes-tui attach s1',
    '  process: npm run dev',
    'To stop it: hermes-tui agents stop s1',
    '2 other sessions: 1 needs you, 1 working. To see them: hermes-tui agents',
    '',
  ]);
});
