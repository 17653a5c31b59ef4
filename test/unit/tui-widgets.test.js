// blessed decides which widget gets a key or a click. Some tests move its focus or stacking behind the state's back.
import t from 'tap';
import { EventQueue } from '#lib/tui/queue.js';
import { approval, SimulatedScreen, unseenScreen } from '../support/screen-state.js';
import { until } from '../support/wait.js';

const SIZE = { columns: 80, rows: 24 };
const text = (character) => ({ type: 'text', text: character });
const key = (name) => ({ type: 'key', name });
const mouse = (action, column, row) => ({ type: 'mouse', action, column, row });
const event = (type, payload) => ({ type: 'event', event: { type, payload, session_id: 's1' } });
const asking = () => new SimulatedScreen({ running: true, prompts: [approval('A')] });

/** `got` lists the widgets that blessed delivered to. */
function open(t, { state }) {
  const screen = unseenScreen();
  const [got, effects] = [[], []];
  for (const [name, widget] of screen.widgets) {
    widget.on('mousedown', () => got.push(name));
    if (widget.keyable) widget.on('keypress', () => got.push(name));
  }
  const queue = new EventQueue(state, {
    screen,
    paint: (frame) => screen.paint(frame, SIZE, 'default'),
    perform: (effect) => effects.push(effect),
  });
  t.teardown(() => queue.stop());
  queue.dispatch([]);
  const answers = () => effects.filter(({ type }) => type === 'answer_approval');
  return { screen, queue, got, answers };
}

t.test('each key of one read goes to the widget that has the focus by then', async (t) => {
  const { queue, got } = open(t, asking());
  const read = [
    [text('x'), 'composer'],
    [key('Tab'), 'composer'],
    [key('Ctrl+T'), 'popup'],
    [key('F1'), 'tools'],
    [text('q'), 'overlay'],
    [key('Ctrl+T'), 'tools'],
    [key('Ctrl+S'), 'composer'],
    [text('y'), 'search'],
  ];
  queue.dispatch(read.map(([stroke]) => stroke));
  t.same(
    got,
    read.map(([, widget]) => widget),
  );
  t.same([queue.state.draft.text, queue.state.overlay.query.text], ['x', 'y']);
});

t.test('a key gets its widget only after the events that wait before it', async (t) => {
  const { queue, got, answers } = open(t, asking().wait(400));
  queue.post(event('approval.settled', { prompt_id: 'A' }));
  queue.post(event('approval.request', approval('B')));
  queue.dispatch([text('y'), key('Enter')]);
  t.same([got, answers()], [['composer', 'composer'], []]);
});

t.test("blessed's focus decides who gets a key, and is set from the state again at once", async (t) => {
  const { screen, queue, got, answers } = open(t, asking().wait(400));
  screen.widgets.get('composer').focus();
  queue.dispatch([text('y')]);
  t.same([got, queue.state.draft.text, screen.widgets.get('popup').focused], [['composer'], 'y', true]);
  queue.dispatch([text('y'), key('Enter')]);
  t.match(answers(), [{ promptId: 'A', choice: 'once' }]);
});

t.test('a dialog that is still arming takes no answer, even if blessed were to focus it', async (t) => {
  const { screen, queue, got, answers } = open(t, asking());
  for (const stroke of [text('y'), key('Enter')]) {
    screen.widgets.get('popup').focus();
    queue.dispatch([stroke]);
  }
  t.same([got, answers()], [['popup', 'popup'], []]);
});

t.test('blessed finds the widget under the mouse, and a click leaves the focus alone', async (t) => {
  const { screen, queue, got } = open(t, asking().press('Alt+T'));
  const click = (column, row) => queue.dispatch([mouse('press', column, row), mouse('release', column, row)]);
  for (const [column, row] of [
    [5, 1],
    [70, 1],
    [5, 18],
    [5, 22],
    [5, 23],
  ]) {
    click(column, row);
  }
  t.same(got.splice(0), ['chat', 'tools', 'popup', 'composer', 'status']);
  screen.deliver(mouse('press', 5, 18));
  screen.deliver(mouse('release', 5, 18));
  t.ok(screen.widgets.get('composer').focused);
  queue.dispatch([event('approval.settled', { prompt_id: 'A' })]);
  click(5, 18);
  t.same(got, ['popup', 'chat'], 'a widget that has gone is no longer found');
});

t.test("where widgets overlap, blessed's stacking says which is seen and which is hit", async (t) => {
  const screen = unseenScreen();
  const pane = (word) => ({ rect: { left: 0, top: 0, width: 20, height: 3 }, rows: [[[word, 'plain']]] });
  const front = () => {
    screen.paint({ panes: { tools: pane('T'), popup: pane('P') }, title: '' }, SIZE, 'default');
    const [, letter] = screen.widgets.get('popup').screen.lines[0][0];
    return [letter, screen.deliver(mouse('wheel-up', 2, 1))];
  };
  t.same(front(), ['P', [{ type: 'wheel', widget: 'popup', direction: -1 }]]);
  screen.widgets.get('tools').setFront();
  t.same(front(), ['T', [{ type: 'wheel', widget: 'tools', direction: -1 }]]);
});

t.test('a key does not wait for a long diff, and no event overtakes its request', async (t) => {
  const { queue } = open(t, new SimulatedScreen({ running: true }));
  const diff = `--- /dev/null\n+++ b/f\n@@ -0,0 +1,50000 @@\n${'+a line\n'.repeat(50_000)}`;
  for (const id of ['A', 'B']) queue.post(event('approval.request', approval(id, { action: 'write', diff })));
  queue.post(event('approval.settled', { prompt_id: 'A' }));
  queue.dispatch([text('h')]);
  t.same([queue.state.draft.text, queue.state.dialog], ['h', undefined]);
  await until(() => queue.state.dialog?.prompt.prompt_id === 'B', 'the second request');
  t.equal(queue.state.prompts.length, 1);
});
