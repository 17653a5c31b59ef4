export { goal, subgoal } from './goal.js';
export { heartbeat, loop } from './timers.js';
export { moa, plan } from './workflows.js';
