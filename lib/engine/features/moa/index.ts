// A mixture of agents: for one turn, several models advise and one acts.
import { lazyHandlers } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

/** Ends the message of a /moa turn, which so stays one whichever client submits it, and when it is retried. */
const MOA_MARK = '\n\n[Other models are asked for advice on this message.]';

const handlers = lazyHandlers(() => import('./command.js'), ['moa'], MOA_MARK);

export function moa({
  services: { config },
  log,
  model,
  agent: { sideRequest },
  notify,
  publishState,
}: Session): Feature {
  return {
    handlers,
    async beforeTurn(signal, { text }) {
      if (!text.endsWith(MOA_MARK)) return;
      const { gatherAdvice } = await import('./advice.js');
      await gatherAdvice({ config, log, model, sideRequest, notify }, signal);
      publishState();
    },
  };
}
