import { countOf, dollars, grouped, percent } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { formatDuration } from '../../base/duration.js';
import { cannotEnforce, type Spend, sumOf } from '../agent/model/meter.js';
import type { Session } from '../agent/session/session.js';
import type { Entry } from '../store/sessions/records.js';
import type { CommandHandler } from './command.js';

export const usage: CommandHandler<'usage'> = ({ session }) => {
  const { tallies, spend, cap, stretch } = session.meter;
  const { input, output, cache_read, cache_write } = sumOf(tallies.map((tally) => tally.usage));
  const sent = input + cache_read + cache_write;
  const { context_tokens: used, context_window: window, turn_started_at } = session.state.info;
  const working = timeInTurns(session.log.entries) + (turn_started_at ? Date.now() - turn_started_at : 0);
  const totals = columns([
    ['Model calls', grouped(tallies.reduce((sum, { calls }) => sum + calls, 0))],
    ['Input', countOf(sent, 'token')],
    ['Cache hits', `${countOf(cache_read, 'token')} (${percent(cache_read, sent)} of input)`],
    ['Cache writes', countOf(cache_write, 'token')],
    ['Output', countOf(output, 'token')],
    ['Cost', describe(spend) + (cap === undefined ? '' : `; the cap is ${dollars(cap)}`)],
    ...session.services.config.overrides.budgets.map(({ spent, limit }) => [
      'This run',
      `${dollars(spent)} of ${dollars(limit)} (--max-cost)`,
    ]),
    ['Since your input', `${stretch.describe()} (spending.unattended_usd)`],
    [
      'Duration',
      `${formatDuration(Date.now() - session.log.header.created_at)}, of which ${formatDuration(working)} in turns`,
    ],
    ['Context', `${grouped(used)} of ${grouped(window)} tokens (${percent(used, window)})`],
  ]);
  const rows = tallies.map(({ task, model, calls, usd }) => [
    task,
    model,
    countOf(calls, 'call'),
    usd === undefined ? 'unknown' : dollars(usd),
  ]);
  const hint =
    spend.unpriced.length > 0 && `The cost of ${spend.unpriced.join(', ')} is unknown; prices go in spending.prices.`;
  return [totals, columns(rows), hint].filter(Boolean).join('\n\n');
};

export const topup: CommandHandler<'topup'> = ({ args: { amount }, session }) => {
  if (amount) {
    const { meter } = session;
    // A first cap leaves the whole amount to spend.
    meter.topUp(amount + (meter.cap === undefined ? meter.spend.usd : 0));
  }
  return standing(session);
};

function standing({ meter, model }: Session): string {
  const { cap, spend } = meter;
  const spent = `Spent in this session: ${describe(spend)}.`;
  if (cap === undefined) return `${spent} There is no cap; set one with /topup AMOUNT, or with spending.cap_usd.`;
  const unpriced = meter.unpricedWith(model);
  if (unpriced.length > 0) return `${spent} The cap is ${dollars(cap)}.\n${cannotEnforce(unpriced)}`;
  return `${spent} The cap is ${dollars(cap)}, which ${spend.usd >= cap ? 'is reached' : `leaves ${dollars(cap - spend.usd)}`}.`;
}

function describe({ usd, unpriced }: Spend): string {
  if (unpriced.length === 0) return dollars(usd);
  return usd > 0 ? `unknown, but at least ${dollars(usd)}` : 'unknown';
}

/** Interrupted turns are left out, since one that was killed is ended only on resume. */
function timeInTurns(entries: Entry[]): number {
  let total = 0;
  let start: number | undefined;
  for (const entry of entries) {
    if (entry.type === 'user') start = entry.at;
    if (entry.type === 'turn_end' && entry.outcome !== 'interrupted') total += entry.at - (start ?? entry.at);
  }
  return total;
}
