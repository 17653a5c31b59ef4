import t from 'tap';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('standing work shows as cards, and as marks where there is no tool log', async (t) => {
  const replies = ['Started.', '{"verdict": "blocked", "reason": "Which colour?"}'];
  const app = await launch(t, await makeWorld(t, { replies }));
  await app.ask('/heartbeat 10m any news?');
  await app.sees(/Heartbeat +every 10m[^]*● any news\?[^]*next at \d\d:\d\d/);
  await app.ask('/goal paint the fence');
  await app.sees(/Goal +1 of 20 turns[^]*‖ paint the fence[^]*paused: Which colour\?/);
  app.resize(70, 30);
  await t.resolves(app.sees('‖ goal ● heartbeat'));
});
