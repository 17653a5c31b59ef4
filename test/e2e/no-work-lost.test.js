// After every round, each edit that was reported is there or was taken away on purpose, and all that the user wrote can
// be found. ROUNDS and SEED choose the run. Each stretch has a new project and the next seed.
import t from 'tap';
import { SEED, seeded } from '../support/random.js';
import { Rounds } from '../support/shared-project/rounds.js';

const ROUNDS = Number(process.env.ROUNDS ?? 100);
const STRETCH = 50;
const total = {};

t.setTimeout(0);
t.jobs = 2;
for (let done = 0, seed = SEED; done < ROUNDS; done += STRETCH, seed++) {
  t.test(`no work is lost with seed ${seed}`, { timeout: 0 }, async (t) => {
    const rounds = await Rounds.start(t, seeded(seed));
    const length = Math.min(STRETCH, ROUNDS - done);
    try {
      for (let round = 1; round <= length; round++) await rounds.play(round);
      t.pass(`${length} rounds`);
    } catch (error) {
      t.comment(rounds.story.join('\n'));
      t.fail(`${error.message}; try again with SEED=${seed} ROUNDS=${STRETCH} npm run soak:undo`, {
        found: error.actual,
      });
    }
    for (const [kind, count] of Object.entries(rounds.tally)) total[kind] = (total[kind] ?? 0) + count;
  });
}
t.teardown(() => console.log(`# ${JSON.stringify(total)}`));
