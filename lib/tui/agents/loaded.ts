export { openList } from './acts.js';
export { onBoardKey } from './board-keys.js';
export { runVerb } from './command.js';
export { onAgentsEvent } from './events.js';
export { followChosen, onGuestEditor, onGuestPainted, onGuestTick, withGuestUnseen } from './guest.js';
export { onAgentsKey, onAgentsWheel } from './keys.js';
export { agentsPanes } from './panes.js';
export { listInWords, reviewInWords } from './words.js';
