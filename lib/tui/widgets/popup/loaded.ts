export { releaseIfDue } from './approval-keys.js';
export { onKeyBesidePopup, onPopupKey } from './keys.js';
export { onRewriteEvent, returnToRewritten } from './rewriting.js';
export { pageDialog, scrollDialog } from './scrolling.js';
export { placePopup, popupPane } from './view.js';
