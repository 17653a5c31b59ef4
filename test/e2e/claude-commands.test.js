import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { markdown, open, openTrusted, trust } from '../support/claude.js';
import { gate, say } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const exec = (session, command) => session.request('slash.exec', { command });
const messageOf = async (session, command) => (await exec(session, command)).message;

t.test('commands wait for trust, are listed, and take arguments as in Claude Code', async (t) => {
  const body = 'ALL=$ARGUMENTS $ARGUMENTS[0] $1 $7 $ARGUMENTS[7] \\$1 $1.50 $1x $first $HOME ${CLAUDE_PROJECT_DIR}';
  const world = await makeWorld(t, {
    files: {
      '.claude/commands/git/pr.md': markdown('description: Open one\nargument-hint: [a] [b]\narguments: [first]', body),
      '.claude/commands/Review.md': '\ufeff# Look hard\r\nat it',
    },
  });
  writeFiles(world.root, { 'outside.md': 'private' });
  symlinkSync(join(world.root, 'outside.md'), join(world.project, '.claude/commands/out.md'));
  const session = await open(t, world);
  await t.rejects(exec(session, '/git:pr'), /no command/);
  t.match(await trust(session), 'Offer the command /git:pr');

  t.equal(
    await messageOf(session, '/git:pr one "two three" $0'),
    `ALL=one "two three" $0 one two three $7 $ARGUMENTS[7] $1 $1.50 $1x one $HOME ${world.project}`,
  );
  t.equal(await messageOf(session, "/project:review it's new"), "# Look hard\nat it\n\nARGUMENTS: it's new");
  await t.rejects(exec(session, '/out'), /no command/);
  t.match(await session.command('/help'), /\/project:review +Look hard\n +\/git:pr +\[a\] \[b\]: Open one/);
  t.equal((await session.request('commands.catalog')).canon['/git:pr'], '/git:pr');
});

t.test('shell in a command goes through policy, and arguments stay text', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals:\n  deny: [rmdir]' },
    files: {
      '.claude/commands/say.md': `!\`echo $0\` !\`echo "<$0>"\` !\`echo '<$0>'\` !\`echo "$(echo $0)"\` x!\`id\` $1`,
      '.claude/commands/make.md': markdown('allowed-tools: Bash(touch:*)', '```!\ntouch made; echo fine\n```'),
      '.claude/commands/denied.md': '!`rmdir nothing`',
      '.claude/commands/fails.md': '!`ls nope`',
    },
    replies: ['Done.'],
  });
  const session = await openTrusted(t, world);
  await Promise.all([t.rejects(exec(session, '/make'), /not allowed/), session.answer('deny')]);
  t.notOk(world.has('made'));
  t.same(await Promise.all([messageOf(session, '/make'), session.answer('once').then(() => {})]), ['fine', undefined]);
  await t.rejects(exec(session, '/denied'), /not allowed/);
  await t.rejects(exec(session, '/fails'), /failed:\n.*nope/);

  await session.command('/yolo');
  const odd = "a'; touch b; $(touch c)";
  t.equal(
    await messageOf(session, `/say "${odd}" " !\`touch d\`"`),
    `${odd} <${odd}> <${odd}> ${odd} x!\`id\`  !\`touch d\``,
  );
  t.same(['b', 'c', 'd'].filter(world.has), []);
  t.match(await session.turn('hi'), { outcome: 'completed' });
  t.notMatch(JSON.stringify(world.model.requests[0].messages), 'tool_result');
});

t.test('its shell waits for the turn under way, and @file brings only what may be read unasked', async (t) => {
  const pause = gate();
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals:\n  deny: ["read(denied.txt)"]' },
    files: {
      'a.txt': 'alpha',
      'denied.txt': 'beta',
      '.env': 'TOKEN=gamma',
      '.claude/commands/see.md': 'See @a.txt, @denied.txt @.env @../outside @missing me@a.txt !`echo now`',
    },
    replies: [[pause, say('Done.')]],
  });
  writeFiles(world.root, { outside: 'delta' });
  const session = await openTrusted(t, world);
  const turn = session.turn('go');
  await pause.reached;
  const seeing = exec(session, '/see');
  await session.command('/help');
  pause.open();
  t.match(await turn, { outcome: 'completed' });
  const { message, notice } = await seeing;
  t.match(message, /me@a.txt now\n\n<file name="a.txt">\nalpha\n<\/file>$/);
  t.match(notice, /@denied.txt .*forbids it.\n@.env .*\n@..\/outside .*would ask/);
});

t.test('on the screen, a name with a colon completes and runs', async (t) => {
  const files = { '.claude/commands/git/pr.md': markdown('description: Open one', 'Title: $0') };
  const world = await makeWorld(t, { files, replies: ['Opened.'] });
  await run(world, ['trust', 'add', '.', '--yes']);
  const app = await launch(t, world);
  app.type('/git:p');
  await app.sees('Open one');
  await app.ask('r "a b"');
  await app.sees('Opened.');
  t.match(JSON.stringify(world.model.requests[0].messages), 'Title: a b');
});
