/** `SEED=n` tries other cases; without it every run is the same. */
export const SEED = Number(process.env.SEED ?? 1);

/** Repeatable choices. */
export function seeded(seed = SEED) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (choices) => choices[below(choices.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));
  return { below, pick, some };
}
