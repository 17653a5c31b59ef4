import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { Curation } from '#lib/engine/features/learning/curation.js';
import { Ledger } from '#lib/engine/features/skills/library/ledger.js';
import { scratch, writeFiles } from '../support/scratch.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** A home where the agent made `names` at time 0, and the user made "theirs". */
async function setUp(t, names, jobs = []) {
  const root = scratch(t, Object.fromEntries([...names, 'theirs'].map((name) => [`skills/${name}/SKILL.md`, name])));
  const clock = {
    time: 0,
    timer: undefined,
    now: () => clock.time,
    after(ms, task) {
      clock.timer = { at: clock.time + ms, task };
      return () => (clock.timer = undefined);
    },
    async fire() {
      const { at, task } = clock.timer;
      Object.assign(clock, { time: at, timer: undefined });
      await task();
    },
  };
  const notices = [];
  const library = async () => ({ skills: names, bundles: [{ name: 'nightly', skills: ['bundled'] }] });
  const session = { log: { entries: [{ at: 0 }] } };
  const learning = new Curation({
    skills: { current: library, rescan: library, ledger: async (now) => new Ledger(homeAt(root), () => {}, now) },
    notify: (_, text) => notices.push(text),
    clock,
    namedByJobs: async () => jobs,
    idleSince: () => session.log.entries.at(-1).at,
  });
  const curator = await learning.curator();
  const folder = (name) => join(root, 'skills', name);
  for (const name of names) await curator.ledger.noteMade(name, folder(name));
  const text = (name) => readFileSync(join(folder(name), 'SKILL.md'), 'utf8');
  return { root, clock, session, notices, learning, curator, folder, text };
}

t.test('unused skills go stale, are archived and come back; exempt ones stay', async (t) => {
  const names = ['old', 'used', 'pinned', 'cron', 'bundled', 'parent'];
  const { root, clock, curator, folder, text } = await setUp(t, names, ['cron', 'nightly']);
  writeFiles(root, { 'skills/parent/child/SKILL.md': 'By the user' });
  await curator.ledger.change(folder('pinned'), (made) => (made.pinned = true));
  clock.time = 14 * DAY - 1;
  t.equal(await curator.run(), 'Nothing is stale.');
  await curator.ledger.noteActive(folder('used'), 1);
  await curator.ledger.noteActive(folder('theirs'), 1);
  clock.time = 30 * DAY;
  t.equal(await curator.run({ isDry: true }), 'Would archive: old. Stale: used.');
  t.match(await curator.run(), /^Archived: old\./);
  t.notOk(existsSync(folder('old')));
  t.equal(text('.archive/old'), 'old');
  await t.rejects(curator.archive('theirs'), /not among the skills that this agent made/);
  await t.rejects(curator.archive('pinned'), /it is pinned/);

  await curator.restore('old');
  t.equal(text('old'), 'old');
  t.strictSame(curator.ledger.archived, []);
  t.match(await curator.prune({ days: 10 }), /^Archived: used\./);
  writeFiles(root, { 'skills/used/SKILL.md': 'By the user' });
  await t.rejects(curator.restore('used'), /in the way/);
  t.equal(text('theirs'), 'theirs');
});

t.test('it runs by itself once idle, then weekly, and not while paused', async (t) => {
  const { clock, session, notices, learning, curator } = await setUp(t, ['old']);
  clock.time = 20 * DAY;
  await learning.noteActivity();
  session.log.entries.push({ at: clock.time + HOUR });
  await clock.fire();
  t.strictSame([notices, clock.timer.at], [[], 20 * DAY + 3 * HOUR]);
  await clock.fire();
  t.strictSame([notices, clock.timer.at], [['Curator: Stale: old.'], 27 * DAY + 3 * HOUR]);
  t.strictSame(await curator.runIfDue(), { nextInMs: 7 * DAY });

  await curator.ledger.update((content) => (content.paused = true));
  await clock.fire();
  t.strictSame([notices.length, clock.timer], [1, undefined]);
});

t.test('a rollback keeps what it replaces, and leaves what the user put there', async (t) => {
  const { root, curator, text } = await setUp(t, ['a', 'b', 'c']);
  t.match(await curator.rollBack(), 'no backup');
  await curator.backUp();
  await curator.archive('b');
  await curator.archive('c');
  writeFiles(root, { 'skills/a/SKILL.md': 'worse', 'skills/c/SKILL.md': 'mine' });
  t.match(await curator.rollBack(), /Rolled back a.*\nRolled back b\.\nLeft c/);
  t.strictSame(['a', '.archive/a', 'b', 'c'].map(text), ['a', 'worse', 'b', 'mine']);
});

t.test('age alone never puts away a skill that the user has had a hand in', async (t) => {
  const names = ['edited', 'added', 'patched', 'run', 'old', 'old-edited'];
  const { root, clock, curator, folder } = await setUp(t, names);
  const { ledger } = curator;
  const write = async (path) => writeFiles(root, { [`skills/${path}`]: 'changed' });
  for (const path of ['edited/SKILL.md', 'added/references/mine.md', 'run/__pycache__/a.pyc']) await write(path);
  for (const name of ['edited', 'patched']) await ledger.noteChange(folder(name), () => write(`${name}/more.md`));
  // Version 0.1 kept no fingerprints.
  for (const name of ['old', 'old-edited']) await ledger.change(folder(name), (made) => delete made.fingerprint);
  utimesSync(join(folder('old'), 'SKILL.md'), 0, 0);
  clock.time = 400 * DAY;
  t.match(await curator.run(), /^Archived: patched, run, old\. [^:]*$/);
  t.match(await curator.archive('edited'), /^Archived edited/);
});
