// An answer may come after its overlay has closed, and is then dropped.
import { oneLine } from '../../../base/sanitize.js';
import type { Finding } from '../../state/events.js';
import { withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import { withCatalog } from './palette.js';
import { andForHermes, askForMore, withSaid, withSessions } from './session-picker.js';

export function onFinding(state: State, finding: Exclude<Finding, { what: 'call' }>, epochMs: number): Step {
  const { overlay } = state;
  if (overlay?.kind === 'pager' && overlay.under) {
    // The list of keys lies over the overlay that asked.
    const beneath = onFinding({ ...state, overlay: overlay.under }, finding, epochMs);
    return { ...beneath, state: { ...beneath.state, overlay: { ...overlay, under: beneath.state.overlay } } };
  }
  const picker = overlay?.kind === 'picker' ? overlay : undefined;
  switch (finding.what) {
    case 'problem':
      return step({
        ...(picker ? withOverlay(state, { ...picker, isLoading: false }) : state),
        hint: oneLine(finding.message),
      });
    case 'catalog':
      return step(picker?.source === 'palette' ? withOverlay(state, withCatalog(picker, finding.catalog)) : state);
    case 'sessions':
      if (picker?.source !== 'sessions') return step(state);
      return andForHermes(
        askForMore(withOverlay(state, withSessions(state, picker, finding.sessions, epochMs))),
        finding,
      );
    case 'said':
      if (picker?.source !== 'sessions' || finding.query !== picker.searched) return step(state);
      return andForHermes(askForMore(withSaid(state, picker, finding)), finding);
    case 'preview':
      if (picker?.source !== 'sessions') return step(state);
      return askForMore(withOverlay(state, { ...picker, preview: finding, awaitsPreview: false }));
  }
}
