import { readFileSync } from 'node:fs';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { png } from '../support/images.js';
import { run, sessionFiles } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const IMAGE = png().toString('base64');
const timesIn = (text, part) => text.split(part).length - 1;

t.test('an image is stored once, and is there after a resume and in a branch', async (t) => {
  const world = await makeWorld(t, { files: { 'a.png': png() }, replies: ['Seen.', 'Still.', 'Branched.'] });
  await run(world, ['--image', 'a.png', '-z', 'look']);
  await run(world, ['-c', '-z', 'again']);
  const [original] = sessionFiles(world);
  const session = await openSession(t, world, { resume: { session_id: /([^/]+)\.jsonl$/.exec(original)[1] } });
  await session.command('/branch Other');
  await run(world, ['-r', 'Other', '-z', 'more']);
  t.same(
    [
      ...sessionFiles(world).map((file) => readFileSync(file, 'utf8')),
      ...world.model.requests.map(({ messages }) => JSON.stringify(messages)),
    ].map((text) => timesIn(text, IMAGE)),
    [1, 1, 1, 1, 1],
  );
});
