export { compress } from './compress.js';
export { context } from './context.js';
export { personality } from './personality.js';
export { topup, usage } from './usage.js';
