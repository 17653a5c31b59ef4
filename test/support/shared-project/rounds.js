// Three engines and a user at work in one project. The seed fixes the choices; who comes first is left to the machine.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSession } from '../engine.js';
import { call } from '../model-steps.js';
import { blocksOf } from '../model-rules.js';
import { until } from '../wait.js';
import { makeWorld } from '../world.js';
import { layOut, marksKept, survey } from './files.js';
import { Planner } from './planner.js';

const SEATS = 3;
const MOST_REQUESTS_A_ROUND = 60;
const NOT_ALL_DONE = /Left untouched|changed meanwhile|No checkpoint|without a checkpoint|Not covered/;

export class Rounds {
  /** What has happened, for the report of a failure. */
  story = [];
  tally = {};
  /** Turns, subagents and tasks, by the word that the model is sent. */
  jobs = new Map();
  /** The turns and tasks that have a command under way. */
  commanding = new Map();
  everSeen = new Set();
  numbers = 0;
  count = () => ++this.numbers;

  static async start(t, random) {
    const rounds = Object.assign(new Rounds(), { t, random });
    const world = (rounds.world = await makeWorld(t, {
      home: { 'config.yaml': 'checkpoints: {max_snapshots: 1000}' },
    }));
    layOut(world, () => `user${rounds.count()}`);
    rounds.disk = survey(world.project);
    const seat = async (_, index) => ({
      index,
      session: await openSession(t, world, { yolo: true }),
      turns: [],
      undos: [],
    });
    rounds.seats = await Promise.all(Array.from({ length: SEATS }, seat));
    return rounds;
  }

  async play(round) {
    const { random, world, disk, count } = this;
    this.story.push(`round ${round}`);
    for (const { path } of disk.files) this.everSeen.add(path);
    const vacated = [...this.everSeen].filter((path) => !disk.files.some((file) => file.path === path));
    this.planner = new Planner({ random, project: world.project, disk, vacated, count });
    /** Every step of this round that was begun, and every undo. */
    this.begun = [];
    this.reversals = [];
    world.model.add(...Array.from({ length: MOST_REQUESTS_A_ROUND }, () => this.reply));
    const first = random.below(SEATS);
    const busy = Array.from(
      { length: random.pick([1, 1, 2, 2, 3]) },
      (_, index) => this.seats[(first + index) % SEATS],
    );
    const work = busy.map((seat) => this.withMishap(seat, this.activityOf(seat)));
    const step = random.below(2) && this.planner.step({}, 'user');
    if (step) work.push(sleep(random.below(25)).then(() => this.byHand(step)));
    await Promise.all(work);
    this.commanding.clear();
    this.disk = survey(world.project);
    this.check(disk, this.disk);
  }

  activityOf(seat) {
    const kind = this.random.pick([
      'turn',
      'turn',
      'turn',
      'turn',
      'delegate',
      'task',
      'undo',
      'undo',
      'undo',
      'undo',
      'redo',
    ]);
    const reversal = (kind === 'undo' || kind === 'redo') && this.reversalOf(seat, kind);
    if (reversal) return reversal;
    const job = this.newJob(undefined, kind === 'delegate' ? 1 : 3);
    if (kind === 'delegate') {
      const tasks = [1, 2, 3].map(() => ({ goal: this.newJob(job, 1).word }));
      job.steps.push({ kind, job, calls: [call('delegate_task', { tasks })] });
    }
    return async ({ session }) => {
      this.note(kind === 'task' ? kind : 'turn', `seat ${seat.index}: ${job.word}`);
      if (kind === 'task') {
        await session.command(`/bg ${job.word}`);
        await eventOf(session, 'notice', ({ text }) => text.includes(`finished: ${job.word}\n`));
      } else {
        seat.turns.push(job);
        const { admission_id } = await session.submit(job.word);
        const end = await eventOf(session, 'message.complete', (each) => each.admission_id === admission_id);
        assert.equal(end.outcome, 'completed');
      }
    };
  }

  /** `done` gathers the steps of a turn and of its subagents, and `meanwhile` what the user did during its commands. */
  newJob(parent, most) {
    const job = { word: `job${this.count()}`, done: [], meanwhile: [] };
    job.turn = parent ?? job;
    const step = () => this.planner.step(job, this.random.pick(['tool', 'tool', 'tool', 'command', 'command', 'user']));
    job.steps = [step(), ...this.random.some(most - 1, step)].filter(Boolean);
    this.jobs.set(job.word, job);
    return job;
  }

  /** The model: it reads how the last call went, lets the user have their steps, and makes the next call. */
  reply = ({ messages }) => {
    const blocks = messages.flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []));
    const job = this.jobs.get(blocks.flatMap(({ text }) => text?.match(/job\d+/) ?? []).at(-1));
    const result = blocksOf(messages.at(-1).content).find(({ type }) => type === 'tool_result');
    const { current } = job;
    if (current && result && !result.is_error && current.calls.length > 0) return current.calls.shift();
    if (current) {
      this.commanding.delete(current);
      current.isReported = !result.is_error;
      this.note(current.isReported ? `${current.by ?? 'turn'} ${current.kind}` : 'refused', describe(current));
    }
    while (job.steps[0]?.by === 'user') this.byHand(job.steps.shift());
    const step = (job.current = job.steps.shift());
    if (!step) return 'Done.';
    if (step.by) for (const steps of [this.begun, job.turn.done]) steps.push(step);
    if (step.by === 'command') this.commanding.set(step, job.turn);
    return step.calls.shift();
  };

  byHand(step) {
    try {
      step.byHand();
    } catch (error) {
      if (error.code === 'ENOENT' || error.code === 'EEXIST') return;
      throw error;
    }
    this.begun.push(Object.assign(step, { isReported: true }));
    for (const turn of this.commanding.values()) turn.meanwhile.push(step);
    this.note(`user ${step.kind}`, describe(step));
  }

  reversalOf(seat, kind) {
    const earlier = kind === 'redo' ? seat.undos.at(-1) : undefined;
    const turn = kind === 'redo' ? earlier?.turn : seat.turns.at(-1);
    if (!turn) return undefined;
    const steps = [...turn.done, ...turn.meanwhile];
    const wanted = steps.flatMap((step) =>
      step.wanted.map(([thing, isAlone]) => [thing, isAlone && thing.endsWith('/')]),
    );
    const reversal = { kind, turn, earlier };
    if (!this.planner.claim(reversal, wanted)) return undefined;
    return async ({ session }) => {
      this.reversals.push(reversal);
      this.note(kind, `seat ${seat.index}: ${turn.word}`);
      const report = (reversal.report = await session.command(`/${kind} --yes`));
      this.story.push(`    ${turn.word}: ${report}`);
      if (report.startsWith('Took back')) assert.match(report, new RegExp(`"${seat.turns.pop().word}"`));
      if (report.includes('/redo reverses')) seat.undos.push(reversal);
      if (report.includes('/rollback 1 reverses')) seat.undos.pop();
      // A redo that changed nothing would be offered again, and hides those before it.
      else if (kind === 'redo') seat.undos = [];
    };
  }

  async withMishap(seat, activity) {
    const { below } = this.random;
    const [luck, delay, length] = [below(100), below(30), below(10) ? below(40) : 300];
    const { session } = seat;
    const work = activity(seat);
    if (luck >= 10) return work;
    work.catch(() => {});
    await sleep(delay);
    if (luck >= 2) {
      this.note('pause', `seat ${seat.index}`);
      process.kill(session.engine.pid, 'SIGSTOP');
      await sleep(length);
      process.kill(session.engine.pid, 'SIGCONT');
      return work;
    }
    // A session is stored from its first turn on.
    if (!session.payloads('message.complete').length && !session.snapshot.messages.length) return work;
    this.note('kill', `seat ${seat.index}`);
    await session.engine.stop('SIGKILL');
    session.isKilled = true;
    const resume = { session_id: session.snapshot.session_id };
    seat.session = await openSession(this.t, this.world, { resume, yolo: true });
    // A message that was accepted, but whose turn had not begun, runs now.
    const { messages } = await until(async () => {
      const snapshot = await seat.session.request('session.resume', { yolo: true });
      return !snapshot.running && snapshot.pending.length === 0 && snapshot;
    });
    const said = messages.filter(({ role }) => role === 'user');
    Object.assign(seat, { turns: said.map(({ text }) => this.jobs.get(text)), undos: [] });
  }

  check(before, after) {
    const { begun, reversals } = this;
    const marksOf = (steps) => steps.flatMap(({ mark }) => mark ?? []);
    const inFilesOf = (steps) => {
      const isTheirs = ({ name }) => steps.some((step) => step.name === name);
      return [...before.files.filter(isTheirs).flatMap(({ marks }) => marks), ...marksOf(begun.filter(isTheirs))];
    };
    const deletions = begun.filter(({ kind }) => kind === 'delete');
    const onPurpose = new Set([
      ...inFilesOf(deletions),
      // What the user does while a command runs counts as the command's.
      ...reversals.flatMap(({ kind, turn, earlier }) =>
        kind === 'undo' ? marksOf([...turn.done, ...turn.meanwhile]) : inFilesOf(earlier.broughtBack),
      ),
    ]);
    const expected = [...before.marks, ...marksOf(begun.filter(({ isReported }) => isReported))];
    const gone = expected.filter((mark) => !after.marks.has(mark));
    assert.deepEqual(
      gone.filter((mark) => !onPurpose.has(mark)),
      [],
      'edits were lost',
    );

    const givenUp = inFilesOf(deletions.filter(({ by }) => by === 'user'));
    const users = gone.filter((mark) => mark.startsWith('user') && !givenUp.includes(mark));
    const kept = users.length > 0 && marksKept(this.world.hermesHome);
    assert.deepEqual(
      users.filter((mark) => !kept.has(mark)),
      [],
      "the user's words are in no checkpoint",
    );
    assert.equal(after.repositories.length, 1, 'the nested repository is gone');

    for (const reversal of reversals) {
      const { kind, turn, earlier, report } = reversal;
      reversal.tookAway = gone.filter((mark) => marksOf([...turn.done, ...turn.meanwhile]).includes(mark));
      const copies = ({ files }, name) => files.filter((file) => file.name === name).length;
      const isBack = ({ name }) => copies(after, name) > copies(before, name) || !this.planner.isUndisturbed(reversal);
      reversal.broughtBack = [...turn.done, ...turn.meanwhile].filter((step) => step.kind === 'delete' || isBack(step));
      reversal.isWhole = report && !NOT_ALL_DONE.test(report) && this.planner.isUndisturbed(reversal);
      if (!reversal.isWhole) continue;
      this.note(`whole ${kind}`, turn.word);
      if (kind === 'redo') {
        const missing = earlier.isWhole ? earlier.tookAway.filter((mark) => !after.marks.has(mark)) : [];
        assert.deepEqual(missing, [], `the redo of ${turn.word} left edits out`);
        continue;
      }
      const isInPlace = ({ path, mark }) => after.files.some((file) => file.path === path && file.marks.includes(mark));
      assert.deepEqual(marksOf(turn.done.filter(isInPlace)), [], `the undo of ${turn.word} left its edits in silence`);
    }
  }

  note(kind, details) {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
    this.story.push(`  ${kind}: ${details}`);
  }
}

const eventOf = (session, type, matches) => until(() => session.isKilled || session.payloads(type).find(matches), type);
const describe = ({ job, by, kind, path, to, mark }) =>
  [job.turn?.word, by, kind, path, to, mark].filter(Boolean).join(' ');
