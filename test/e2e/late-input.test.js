// A parent program that holds standard input open.
import t from 'tap';
import { gate, say } from '../support/model-server.js';
import { LEFT_OPEN, run, spoken, start } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

t.jobs = 3;

t.test('one that stays silent gets an answer, and is told', async (t) => {
  const world = await makeWorld(t, { replies: ['Fine.'] });
  const result = await run(world, ['-z', 'Review this'], { stdin: LEFT_OPEN });
  t.match(result, { code: 0, stdout: 'Fine.\n', stderr: /No input came/ });
});

for (const endsAfterTheReply of [false, true]) {
  t.test(`late input is answered when it ends ${endsAfterTheReply ? 'after' : 'before'} the first reply`, async (t) => {
    const thinking = gate();
    const world = await makeWorld(t, { replies: [[thinking, say('Review what?')], 'Looks right.'] });
    const program = start(world, ['-z', 'Review this', '--json'], { stdin: LEFT_OPEN });
    await thinking.reached;
    await new Promise((resolve) => program.stdin.write('+a new ', resolve));
    if (!endsAfterTheReply) program.stdin.end('line');
    thinking.open();
    await until(() => program.output.stdout.includes('message.complete'));
    if (endsAfterTheReply) program.stdin.end('line');
    t.match(await program.done, { code: 0, stdout: /"text":"Looks right\.","outcome":"completed"/ });
    t.match(spoken(world.model.requests[1]).at(-1), /\+a new line$/);
  });
}
