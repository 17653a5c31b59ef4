export { blueprint } from './blueprint.js';
export { cron } from './cron.js';
export { suggestions } from './suggestions.js';
