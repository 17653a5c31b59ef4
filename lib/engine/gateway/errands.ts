import { RequestError } from '../../protocol/errors.js';
import type { Viewer } from '../agent/session/feed.js';
import type { Session } from '../agent/session/session.js';
import { faultInToolsets } from '../agent/toolbox/toolsets.js';
import type { Errand, ErrandEnd } from '../agent/own-sessions.js';
import { newId } from '../store/sessions/records.js';
import type { Host } from './host.js';

/** It joins as a viewer, so the session stays open, and the engine with it, whoever else comes and goes. */
export async function runErrand(host: Host, errand: Errand, signal: AbortSignal): Promise<ErrandEnd> {
  const { cwd, source, title, prompt, isAttended } = errand;
  const session = await host.create({ cwd, source, title });
  const { feed } = session;
  const viewer: Viewer = { attends: false, drives: true, send() {} };
  const interrupt = () => session.interrupt();
  feed.join(viewer);
  feed.isKept ||= isAttended;
  try {
    configure(session, errand);
    await errand.onOpen?.(session);
    if (signal.aborted || host.isDraining) return { sessionId: session.id, outcome: 'interrupted', text: '' };
    signal.addEventListener('abort', interrupt);
    return await new Promise((resolve) => {
      viewer.send = ({ type, payload }) => {
        if (type !== 'message.complete') return;
        resolve({ sessionId: session.id, outcome: payload.outcome, text: payload.text, error: payload.error });
      };
      session.turns.submit(newId(), prompt, { unattended: !isAttended });
      session.wake();
    });
  } finally {
    signal.removeEventListener('abort', interrupt);
    // The turn is still winding up when its last event goes out.
    await new Promise(setImmediate);
    viewer.drives = false;
    if (feed.viewers.size === 1) {
      feed.isKept = false;
      session.terminals.stopAll();
    }
    feed.leave(viewer);
    await host.closeIfUnwatched(session);
    await host.leave(session, viewer);
    host.emit('change');
  }
}

function configure(session: Session, { model, provider, toolsets, skills }: Errand): void {
  const fault = toolsets && faultInToolsets(toolsets, session.tools.all(), session.services.config.settings);
  if (fault) throw new RequestError('invalid_params', fault, 'toolsets');
  session.model.applyFlags({ model, provider });
  if (toolsets) session.log.append({ type: 'toolsets', names: toolsets });
  if (skills?.length) session.log.append({ type: 'skills', names: skills });
}
