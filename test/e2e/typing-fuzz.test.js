// test/unit/tui-typing-fuzz.test.js tries far more, on a clock of its own. This is the built program in a terminal.
import t from 'tap';
import { call } from '../support/model-server.js';
import { SEED, seeded } from '../support/random.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { CTRL_T, CTRL_U, F1, gesture } from '../support/typist.js';
import { makeWorld } from '../support/world.js';

const DETOURS = [
  ['', ''],
  [CTRL_T, CTRL_T],
  [F1, 'q'],
];

t.test(`whole reads of typing, clicks and overlays never answer a request (seed ${SEED})`, async (t) => {
  const random = seeded();
  const size = { columns: 100, rows: 30 };
  const world = await makeWorld(t, { replies: [call('terminal', { command: 'touch asked' }), 'Done.'] });
  const app = await launch(t, world, { args: ['-q', 'go'] });
  for (let round = 0; round < 9; round++) {
    await app.sees('$ touch asked', DIALOG_HAS_FOCUS);
    const [enter, leave] = DETOURS[round % DETOURS.length];
    // Enter, Tab, f, h, q and / would lead elsewhere, and the way back would not be known.
    const keys = () => gesture(random, size).filter((key) => !/^[\r\tfhq/]/.test(key));
    app.type([enter, ...(enter ? keys() : []), leave, ...keys(), ...keys(), `ok ${round}`].join(''));
    await app.until(() => app.draft.endsWith(`ok ${round}`), 'the typed text');
    while (app.draft !== '') {
      const { draft } = app;
      app.type(`${CTRL_U}\x7f`);
      await app.until(() => app.draft !== draft, 'a line to go');
    }
  }
  t.same([world.has('asked'), world.model.requests.length], [false, 1]);
  await app.approve('$ touch asked');
  await app.sees('Done.');
  t.ok(world.has('asked'), 'a key that is meant still answers');
});
