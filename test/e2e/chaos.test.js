// ROUNDS and SEED choose the run. Each stretch has a new home and the next seed, so that it can be replayed alone.
import t from 'tap';
import { Chaos } from '../support/chaos.js';
import { SEED, seeded } from '../support/random.js';

const ROUNDS = Number(process.env.ROUNDS ?? 15);
const STRETCH = 25;

t.setTimeout(0);
for (let done = 0, seed = SEED; done < ROUNDS; done += STRETCH, seed++) {
  t.test(`chaos with seed ${seed}`, { timeout: 0 }, async (t) => {
    const chaos = await Chaos.start(t, seeded(seed));
    for (let round = 1; round <= Math.min(STRETCH, ROUNDS - done); round++) {
      const plan = chaos.plan();
      const name = `round ${round}: ${plan.reply}, ${plan.mishap}`;
      try {
        await chaos.play(`round-${round}`, plan);
        await chaos.check(`round-${round}`);
      } catch (error) {
        t.comment(`Replay with: SEED=${seed} ROUNDS=${round} npm run soak:screen`);
        return t.fail(name, { plan, problem: error.message });
      }
      t.pass(name);
    }
    await chaos.quit();
  });
}
