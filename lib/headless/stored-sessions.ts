import { messageOf } from '../base/errors.js';
import type { Params, Result } from '../protocol/methods.js';
import type { SessionSummary } from '../protocol/shapes.js';

/** Ours and Hermes Agent's. Where its store cannot be read, ours come alone, with the `problem`. */
export async function storedSessions(
  engine: { request(method: 'session.list', params: Params<'session.list'>): Promise<Result<'session.list'>> },
  params: Params<'session.list'>,
): Promise<{ sessions: SessionSummary[]; problem?: string }> {
  try {
    return await engine.request('session.list', { ...params, with_hermes: true });
  } catch (error) {
    return { ...(await engine.request('session.list', params)), problem: messageOf(error) };
  }
}
