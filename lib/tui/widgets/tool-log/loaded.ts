export { detailPane, scrollDetail } from './detail.js';
export { moveInToolLog, onOpenCallKey, onToolLogKey, scrollToolLog } from './keys.js';
export { followChosenCall, withDetail } from './look-up.js';
export { standingMarks } from './sections.js';
export { toolLogHints, toolLogPane } from './view.js';
