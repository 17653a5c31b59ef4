import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { homeAt } from '#lib/config/home.js';
import { RunningWork } from '#lib/engine/agent/running-work.js';
import { cronStatus, showJob } from '#lib/engine/features/cron/describe.js';
import { Jobs } from '#lib/engine/features/cron/jobs.js';
import { Runner } from '#lib/engine/features/cron/runner.js';
import { Ticker } from '#lib/engine/features/cron/ticker.js';
import { scratch } from '../support/scratch.js';
import { until } from '../support/wait.js';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A profile whose engines share one clock. Setting it wakes every sleeper, as their bounded sleep would. */
async function profile(t) {
  const engines = [];
  t.teardown(() => Promise.all(engines.map((engine) => engine.quit())));
  const root = scratch(t, { 'config.yaml': 'timezone: UTC' });
  const config = new Config(homeAt(root), {});
  await config.refresh();
  const services = { config, debugLog() {} };
  let now = Date.parse('2030-01-02T08:00Z');
  const sleepers = new Set();
  const clock = {
    now: () => now,
    after(ms, wake) {
      const sleeper = { ms, wake };
      sleepers.add(sleeper);
      return () => sleepers.delete(sleeper);
    },
  };
  const jobs = new Jobs(config, root, () => {}, clock.now);
  const self = {
    config,
    jobs,
    sleepers,
    ran: [],
    answer: async () => 'Done.',
    runner: () => new Runner(services, engineOf('tick', []), () => {}, clock.now),
    next: (job) => new Date(jobs.find(job.id).next_run_at).toISOString().slice(5, 16),
    idle: () => until(() => jobs.file.read().jobs.every(({ running }) => !running)),
    async shift(ms) {
      now += ms;
      for (const { wake } of Array.from(sleepers)) wake();
      for (const { ticker } of engines) await ticker.review();
    },
    async pass(ms) {
      await self.shift(ms);
      await self.idle();
      await self.shift(0);
    },
    async start(role) {
      const notices = [];
      const screens = role === 'screen' ? [(_, text) => notices.push(text)] : [];
      const ticker = new Ticker(services, engineOf(role, screens), () => role, clock);
      const quit = () => ((role = undefined), ticker.review());
      engines.push({ ticker, quit });
      await ticker.review();
      return { notices, quit };
    },
  };
  const engineOf = (name, screens) => ({
    work: new RunningWork(),
    screens: () => screens,
    async runInNewSession(_, signal) {
      self.ran.push(name);
      return { sessionId: 's', outcome: 'completed', text: await self.answer(signal), transcript: [], omissions: [] };
    },
  });
  return self;
}

t.test('across a restart, missed runs collapse into one, and a screen hears of it once', async (t) => {
  const home = await profile(t);
  const job = await home.jobs.create({ schedule: '1h', prompt: 'Look', repeat: 3 });
  const first = await home.start('gateway');
  await home.pass(HOUR - 5000);
  t.match([...home.sleepers], [{ ms: 5000 }]);
  t.same(home.ran, []);
  await home.pass(5000);
  await first.quit();
  await home.pass(5.5 * HOUR);
  t.equal(home.ran.length, 1);
  const screen = await home.start('screen');
  await home.pass(0);
  t.same(home.ran, ['gateway', 'screen']);
  t.equal(home.next(job), '01-02T15:00');
  t.match(screen.notices, [/"Look" ran at 2030-01-02 09:00.*\nDone\./, /ran at 2030-01-02 14:30/]);
  await screen.quit();
  t.same((await home.start('screen')).notices, []);
  await home.pass(HOUR);
  await home.pass(HOUR);
  t.equal(home.ran.length, 3, 'it stops at its count');
  t.equal(home.sleepers.size, 0, 'and then there is no timer');
});

t.test('a change of clock or zone', async (t) => {
  const home = await profile(t);
  const daily = await home.jobs.create({ schedule: 'every day at 9am', prompt: 'Daily' });
  await home.start('gateway');
  await home.pass(HOUR);
  await home.pass(-30 * MINUTE);
  await home.pass(40 * MINUTE);
  t.equal(home.ran.length, 1, '09:00 came twice, and ran once');
  const hourly = await home.jobs.create({ schedule: '1h', prompt: 'Hourly' });
  await home.pass(-24 * HOUR - 20 * MINUTE);
  t.same([home.next(daily), home.next(hourly)], ['01-01T09:00', '01-01T09:50'], 'a reset clock strands nothing');
  writeFileSync(home.config.home.config, 'timezone: America/New_York');
  await home.pass(0);
  t.equal(home.next(daily), '01-01T14:00');
});

t.test('two engines: the gateway ticks, then hands over', async (t) => {
  const home = await profile(t);
  await home.jobs.create({ schedule: '1h', prompt: 'Look' });
  const screen = await home.start('screen');
  const gateway = await home.start('gateway');
  await home.pass(HOUR);
  await gateway.quit();
  await home.pass(HOUR);
  t.same(home.ran, ['gateway', 'screen']);
  t.equal(screen.notices.length, 2);
  await screen.quit();
  t.match(cronStatus(home.jobs), /No ticker is running/);
  await home.pass(HOUR);
  const batches = await Promise.all([1, 2, 3].map(() => home.runner().fireDue()));
  t.equal((await Promise.all(batches.flat())).length, 1, 'of three that race, one gets the claim');
});

t.test('a job does not overlap itself, and removing it stops its run', async (t) => {
  const home = await profile(t);
  const job = await home.jobs.create({ schedule: '1m', prompt: 'Slow' });
  const signals = [];
  let finish;
  home.answer = (signal) => new Promise((resolve) => (signals.push(signal), (finish = resolve)));
  await home.start('gateway');
  await home.shift(MINUTE);
  await home.shift(10 * MINUTE);
  await t.rejects(home.runner().fireNow(job.id), /running already/);
  finish('x'.repeat(1_000_000));
  await home.pass(0);
  t.equal(home.ran.length, 1);
  t.ok(showJob(home.jobs, job.id).length < 70_000);
  await home.shift(MINUTE);
  await home.jobs.remove('slow');
  await until(() => signals[1].aborted);
  finish('');
});

t.test('pausing, one-time jobs, silence and the kept outputs', async (t) => {
  const home = await profile(t);
  const once = await home.jobs.create({ schedule: 'in 5m', prompt: 'Once' });
  const paused = await home.jobs.pause((await home.jobs.create({ schedule: '1m', prompt: 'Often' })).id);
  home.answer = async () => '[SILENT]';
  const screen = await home.start('screen');
  await home.pass(HOUR);
  await home.jobs.resume(paused.id);
  await home.pass(0);
  t.equal(home.ran.length, 1);
  await t.rejects(home.jobs.resume(once.id), /no run left/);
  for (let run = 0; run < 22; run++) await home.pass(MINUTE);
  t.equal(readdirSync(join(home.config.home.cron, 'output', paused.id)).length, 20);
  t.same(screen.notices, []);
});

t.test('a damaged store is set aside and reported', async (t) => {
  const home = await profile(t);
  await home.jobs.create({ schedule: '1h', prompt: 'Look' });
  writeFileSync(join(home.config.home.cron, 'jobs.json'), '{"jobs": [');
  t.match((await home.start('screen')).notices, [/was damaged/]);
  t.match(cronStatus(home.jobs), /set aside as .*jobs\.json\.damaged-/);
});
