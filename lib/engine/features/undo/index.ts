export { diff } from './diff.js';
export { rollback } from './rollback.js';
export { undo } from './undo.js';
