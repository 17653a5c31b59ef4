import { RequestError } from '../../protocol/errors.js';
import type { Viewer } from '../agent/feed.js';
import type { Session } from '../agent/session/session.js';
import { faultInToolsets } from '../agent/toolbox/toolsets.js';
import type { RunRequest, RunResult } from '../features/feature.js';
import { newId } from '../store/sessions/records.js';
import type { TurnEnd } from '../agent/conversation.js';
import type { Host } from './host.js';

/** It joins as a viewer, so the session stays open, and the engine with it, whoever else comes and goes. */
export async function runInNewSession(host: Host, request: RunRequest, signal: AbortSignal): Promise<RunResult> {
  const { cwd, source, title, prompt, isAttended } = request;
  // They hold to its end, even if the client that gave them has gone.
  const overrides = request.overrides?.map((layer) => ({ ...layer, giver: { hasGone: false } }));
  const session = await host.create({ cwd, source, title }, overrides);
  const { feed } = session;
  const viewer: Viewer = { attends: false, drives: true, send() {} };
  const interrupt = () => session.interrupt();
  const resultOf = (end: TurnEnd) => ({
    ...end,
    sessionId: session.id,
    transcript: feed.transcript,
    omissions: session.omissions,
  });
  feed.join(viewer);
  feed.isKept ||= isAttended;
  try {
    configure(session, request);
    await request.onOpen?.(session);
    if (signal.aborted || host.isDraining) return resultOf({ outcome: 'interrupted', text: '' });
    signal.addEventListener('abort', interrupt);
    return await new Promise((resolve) => {
      session.turns.submit(newId(), prompt, { unattended: !isAttended, onEnd: (end) => resolve(resultOf(end)) });
      session.wake();
    });
  } finally {
    signal.removeEventListener('abort', interrupt);
    // The turn is still winding up when its last event goes out.
    await new Promise(setImmediate);
    viewer.drives = false;
    if ([...feed.viewers].filter(({ isGlance }) => !isGlance).length === 1) {
      feed.isKept = false;
      for (const process of session.work.list('process')) process.stop();
    }
    feed.leave(viewer);
    await host.keeper.closeIfUnwatched(session);
    await host.keeper.leave(session, viewer);
    host.emit('change');
  }
}

function configure(session: Session, { model, provider, toolsets, skills }: RunRequest): void {
  const fault =
    toolsets &&
    faultInToolsets(toolsets, session.tools.all(), session.services.config.settings, session.log.header.cwd);
  if (fault) throw new RequestError('invalid_params', fault, 'toolsets');
  session.model.applyFlags({ model, provider });
  if (toolsets) session.log.append({ type: 'toolsets', names: toolsets });
  if (skills?.length) session.log.append({ type: 'skills', names: skills });
}
