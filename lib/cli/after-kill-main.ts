// The reaper runs this once it has ended the sandboxed commands of an engine that did not live to check them.
import { homeAt } from '../config/home.js';
import { listBaselines } from '../engine/store/baselines.js';
import { Arrivals } from '../engine/store/arrivals.js';
import { checkAbandoned } from '../engine/workspace/sandbox/aftermath.js';

const [root = '', engine] = process.argv.slice(2);
const arrivals = new Arrivals(homeAt(root), () => {});
for (const { file, owner } of listBaselines(arrivals.home)) if (owner === engine) await checkAbandoned(file, arrivals);
