// Bytes go through the real reader, queue and blessed screen, on a clock that the test moves.
import { PassThrough } from 'node:stream';
import t from 'tap';
import { readKeyboard } from '#lib/tui/input/reader.js';
import { EventQueue } from '#lib/tui/queue.js';
import { focusOf, initialState } from '#lib/tui/state/state.js';
import { SEED, seeded } from '../support/random.js';
import { approval, snapshot, unseenScreen } from '../support/screen-state.js';
import { CTRL_P, CTRL_S, CTRL_T, CTRL_U, F1, gesture } from '../support/typist.js';

const ROUNDS = Number(process.env.ROUNDS ?? 50);
const ESC = '\x1b[27u';
const DIFF = '--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-c\n+d\n';
const question = (id, kind, more) => ({ kind, prompt_id: id, title: 'Title', question: 'Which?', ...more });
const REQUESTS = [
  (id) => approval(id, { choices: ['once', 'session', 'always', 'deny'], rules: ['touch *'] }),
  (id) => approval(id, { destructive: true }),
  (id) => approval(id, { action: 'write', command: 'f', diff: DIFF, hunks: 2 }),
  (id) => question(id, 'confirm'),
  (id) => question(id, 'clarify', { choices: ['One', 'Two'] }),
];

/** Runs `body` with timers that fire only within the `wait` that it is given. */
function withStoppedClock(t, body) {
  let now = 0;
  const timers = new Set();
  const set = (run, ms = 0) => {
    const timer = { run, at: now + Math.max(ms, 0.01) };
    timers.add(timer);
    return timer;
  };
  const clear = (timer) => timers.delete(timer);
  const fakes = { setTimeout: set, setImmediate: set, clearTimeout: clear, clearImmediate: clear };
  const real = Object.fromEntries(Object.keys(fakes).map((name) => [name, globalThis[name]]));
  function wait(ms) {
    const end = now + ms;
    for (let next; (next = [...timers].sort((one, other) => one.at - other.at)[0])?.at <= end; next.run()) {
      timers.delete(next);
      now = next.at;
    }
    now = end;
  }
  t.intercept(process, 'uptime', { value: () => now / 1000 });
  Object.assign(globalThis, fakes);
  try {
    return body(wait);
  } finally {
    Object.assign(globalThis, real);
  }
}

const screen = unseenScreen();

function playRound(random, wait, seen) {
  const { pick, below } = random;
  const size = { columns: 40 + below(80), rows: 14 + below(20) };
  const faults = [];
  const answers = [];
  const queue = new EventQueue(initialState(size, '/home/me', 'input'), {
    screen: {
      focus: (name) => screen.focus(name),
      deliver(input) {
        const events = screen.deliver(input);
        const widget = events[0]?.widget;
        if (input.type !== 'mouse' && widget !== focusOf(queue.state)) faults.push(`a key went to ${widget}`);
        if (widget && queue.state.dialog) seen.add(`${events[0].type} ${widget}`);
        return events;
      },
    },
    paint: (frame) => screen.paint(frame, size, 'default'),
    perform(effect) {
      // Esc dismisses a question, which answers nothing.
      if (effect.type.startsWith('answer_') && effect.answer !== null) answers.push(effect);
      if (effect.type === 'open_editor') queue.post({ type: 'composer', event: { type: 'editor_closed', text: '' } });
    },
  });
  const keyboard = new PassThrough();
  const stopReading = readKeyboard(keyboard, (inputs) => queue.dispatch(inputs));
  const read = (bytes) => keyboard.emit('data', Buffer.from(bytes));
  // It waits in the queue until time passes or a key is read.
  const post = (type, payload) => queue.post({ type: 'event', event: { type, payload, session_id: 's1' } });
  let count = 0;
  function replaceRequest(request = pick(REQUESTS)(`r${count++}`)) {
    for (const { prompt_id } of queue.state.prompts) post('approval.settled', { prompt_id });
    post(request.kind === 'approval' ? 'approval.request' : 'clarify.request', request);
  }

  queue.dispatch([snapshot({ running: true })]);
  replaceRequest();
  for (let n = 0; n < 40; n++) {
    const detour = [below(8) ? '' : pick([F1, CTRL_P, CTRL_S, CTRL_T]), queue.state.overlay && below(2) ? ESC : ''];
    const keys = [...detour, ...gesture(random, size), ...(below(3) ? [] : gesture(random, size))].filter(Boolean);
    while (keys.length > 0) {
      if (below(12) === 0) replaceRequest();
      read(keys.splice(0, pick([1, 1, 2, 99])).join(''));
      if (below(4)) wait(pick([0, 30, 120, 249]));
    }
    wait(pick([0, 260, 410, 410, 1000]));
  }
  wait(1000);
  faults.push(...answers.splice(0).map((answer) => `answered: ${JSON.stringify(answer)}`));

  // After all that, a key that is meant still answers.
  while (queue.state.overlay) read(ESC);
  read(`x${CTRL_U}`);
  replaceRequest(approval('meant'));
  wait(1000);
  if (queue.state.draft.text) read('\t');
  read('y');
  wait(251);
  if (answers.length !== 1 || answers[0].promptId !== 'meant') faults.push('y did not answer');
  stopReading();
  queue.stop();
  return faults;
}

t.test(`typing, clicks and overlays never answer a request, however they are read (seed ${SEED})`, async (t) => {
  const random = seeded();
  const seen = new Set();
  const rounds = withStoppedClock(t, (wait) => Array.from({ length: ROUNDS }, () => playRound(random, wait, seen)));
  t.same(rounds.flatMap((faults, round) => faults.map((fault) => `round ${round}: ${fault}`)).slice(0, 5), []);
  const reached = ['composer', 'popup', 'tools', 'search', 'overlay'].flatMap((widget) =>
    ['keystroke', 'mouse_down', 'wheel'].map((type) => `${type} ${widget}`),
  );
  t.same(
    reached.filter((what) => !seen.has(what)),
    [],
    'every widget got keys and the mouse while a request waited',
  );
});
