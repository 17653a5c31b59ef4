import t from 'tap';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test("a skill's name may hold a dot, and an alias may stand for a command of the screen", async (t) => {
  const home = {
    'config.yaml': 'quick_commands:\n  fresh: {type: alias, target: /new}\n',
    'skills/node.js/SKILL.md': '---\nname: node.js\ndescription: Node things\n---\nTHE BODY\n',
  };
  const world = await makeWorld(t, { home, replies: ['Loaded.'] });
  const app = await launch(t, world);
  await app.ask('/node.js do it');
  await app.sees('Loaded.');
  t.match(JSON.stringify(world.model.requests[0].messages), 'THE BODY');
  await app.ask('/fresh Second go');
  await app.sees('New session', 'Chat · Second go');
});
