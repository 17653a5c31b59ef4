import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, hold, say } from '../support/model-server.js';
import { run, start } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const storeOf = (world) => join(world.hermesHome, 'tui', 'cron', 'jobs.json');
const stored = (world) => JSON.parse(readFileSync(storeOf(world), 'utf8'));
const notice = (session, pattern) => session.next('notice', ({ text }) => pattern.test(text));

function makeDue(world) {
  const content = stored(world);
  for (const job of content.jobs) job.next_run_at = Date.now() - 1000;
  writeFileSync(`${storeOf(world)}.new`, JSON.stringify(content));
  renameSync(`${storeOf(world)}.new`, storeOf(world));
}

t.test('commands and the tool', async (t) => {
  const create = [call('cronjob', { action: 'create', schedule: 'every 2h', prompt: 'From the model' })];
  const world = await makeWorld(t, {
    home: {
      'config.yaml': 'timezone: Asia/Tokyo\napprovals:\n  cron_mode: approve',
      'skills/tidy/SKILL.md': 'Tidy steps.',
    },
    replies: [
      [call('terminal', { command: 'touch made' }), call('cronjob_manage', { action: 'list' })],
      [say('Could not.')],
      create,
      [say('Scheduled.')],
      create,
      [say('Refused.')],
    ],
  });
  const session = await openSession(t, world);
  t.match(
    await session.command('/cron'),
    /\/cron add[^]*No jobs[^]*No ticker[^]*Asia\/Tokyo[^]*approve grants nothing/,
  );
  for (const [line, message] of [
    ['/cron add soon hello', /not a schedule. Write one like/],
    ['/cron add every 2h hello', /Quote a schedule.*add "every 2h" /],
    ['/cron add 2031-01-08 07:30 hello', /Quote a schedule.*add "2031-01-08 07:30" /],
    ['/cron add 30m hi --provider nope', /"nope" is not known/],
    ['/cron add 30m', /needs a prompt/],
    ['/cron add 30m "open', /never closed/],
    ['/cron add 30m hi --repeat many', /--repeat 3/],
    ['/cron add 30m hi --deliver telegram', /--deliver screen/],
    ['/cron add 30m hi --nope', /no option --nope[^]*\/cron add/],
    ['/cron pause nothing', /no job "nothing"/],
    ['/blueprint morning time=8', /HH:MM/],
    ['/suggestions accept 1', /no suggestion "1"/],
  ])
    await t.rejects(session.command(line), message, line);
  t.notOk(existsSync(join(world.hermesHome, 'tui', 'cron')), 'none of that changed anything');

  t.match(
    await session.command('/cron add "weekdays at 9am" Make a file --name Maker --skill tidy --skill typo'),
    /09:00\.\n.*open screen/,
  );
  t.match(await session.command('/cron run maker'), /^Started/);
  t.match(
    (await notice(session, /"Maker" was blocked/)).text,
    /The skill "typo" was not loaded.*\nNot run.*touch made.*\n\nCould not\./,
  );
  t.notOk(world.has('made'));
  t.match(JSON.stringify(world.model.requests[0]), /Tidy steps\./);
  t.match(JSON.stringify(world.model.requests[1]), /There is no tool \\"cronjob_manage/);
  t.match(await session.command('/cron show maker'), /Last run: blocked .* in session[^]*Could not\./);
  await session.command('/cron edit maker --schedule 3h --clear-skills --add-skill other');
  t.match(stored(world).jobs, [{ schedule: { minutes: 180 }, skills: ['other'], prompt: 'Make a file' }]);
  await session.command('/cron edit maker --model other');
  await session.command('/cron edit maker --model ""');
  t.equal(stored(world).jobs[0].model, undefined);
  await session.command('/cron pause maker');
  t.match(await session.command('/cron list'), /1 paused or completed/);
  await session.command('/cron rm maker');

  const turn = session.turn('Schedule it');
  t.match(JSON.stringify(await session.answer('once')), /every 2h.*From the model/);
  await turn;
  await session.request('session.mutate', { operation: 'mode', payload: { mode: 'plan' } });
  await session.turn('Again');
  t.equal(stored(world).jobs.length, 1, 'plan mode refused the second');

  t.match(await session.command('/blueprint'), /morning-brief/);
  t.match(await session.request('slash.exec', { command: '/bp remind' }), {
    type: 'send',
    message: /what +text \(required/,
  });
  t.match(await session.command('/bp morning time=07:15'), /everyday at 07:15/);
  t.match(await session.command('/suggestions catalog'), /^1\. +workday-start[^]*\n5\. /);
  await session.command('/suggest dismiss Workday start');
  t.match(await session.command('/suggestions accept 1'), /Added job \w+ "Weekly review"/);
  t.match(await session.command('/suggestions clear'), /cleared: 1/);
  t.notMatch(await session.command('/suggestions catalog'), /workday|weekly|morning/);
});

t.test('real engines: tick, a screen, the gateway, and a crash', async (t) => {
  const world = await makeWorld(t, { replies: [[say('One.')], [say('Two.')], [hold()], [say('Four.')], [hold()]] });
  const first = await openSession(t, world);
  t.match((await run(world, ['cron', 'create', '1h', 'Look'])).stdout, `open screen (process ${first.engine.pid})`);
  await first.engine.stop('SIGTERM');

  makeDue(world);
  const worker = await openSession(t, world, { unattended: true });
  t.match(await worker.command('/cron status'), /No ticker is running/);
  t.match(await run(world, ['cron', 'tick']), { code: 0, stdout: /"Look" ran/ });
  const screen = await openSession(t, world);
  await notice(screen, /One\./);

  const gateway = start(world, ['gateway']);
  t.teardown(() => gateway.kill('SIGKILL'));
  await until(() => gateway.output.stderr.includes('listening'));
  t.match(await screen.command('/cron status'), `gateway (process ${gateway.pid})`);
  makeDue(world);
  await notice(screen, /Two\./);
  await until(() => stored(world).news.every(({ is_seen }) => is_seen));
  makeDue(world);
  await until(() => world.model.requests.length === 3);
  gateway.kill('SIGKILL');
  await gateway.done;
  t.match(await screen.command('/cron status'), /open screen/);
  await notice(screen, /lost a run/);
  t.match(await run(world, ['cron', 'run', 'look']), { code: 0, stdout: 'Four.\n' });

  await worker.command('/cron run look');
  await until(() => world.model.requests.length === 5);
  await worker.engine.stop('SIGTERM');
  await notice(screen, /was interrupted/);
  t.equal(stored(world).jobs[0].repeat.completed, 3);
});
