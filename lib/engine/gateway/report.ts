import type { Result } from '../../protocol/methods.js';
import type { ToolState } from '../../protocol/values.js';
import { totalOf } from '../agent/model/meter.js';
import type { Session } from '../agent/session/session.js';
import { changedFiles } from '../features/undo/index.js';

const DENIED: ToolState[] = ['denied', 'blocked', 'expired', 'unattended'];

/** Subagents count too. */
export async function report(session: Session, since: number): Promise<Result<'session.report'>> {
  const entries = session.log.entries.slice(since);
  const { requests, usage, usd } = totalOf(entries, session.services.config.settings);
  const items = entries.flatMap((entry) => (entry.type === 'tool_result' ? entry.item : []));
  return {
    usage: {
      requests,
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_tokens: usage.cache_read,
      cache_write_tokens: usage.cache_write,
    },
    cost_usd: usd ?? null,
    changed_files: entries[0] ? await changedFiles(session, entries[0].at) : [],
    denied_calls: items
      .filter(({ state }) => DENIED.includes(state))
      .map(({ name, summary, state }) => ({ tool: name, summary, state })),
  };
}
