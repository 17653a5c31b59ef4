import { setImmediate as breathe } from 'node:timers/promises';
import type { Config } from '../../../config/config.js';
import { countOf, dollars, grouped } from '../../../base/amounts.js';
import { columns } from '../../../base/columns.js';
import { localTime } from '../../../base/time.js';
import { DAY_MS } from '../../../base/duration.js';
import { costOfRequest } from '../../models/catalog/prices.js';
import { readSession } from '../../store/sessions/archive.js';
import { storedSessions } from '../../store/sessions/find.js';
import type { Entry } from '../../store/sessions/records.js';

const LEVELS = '▁▂▃▄▅▆▇█';
const BAR_WIDTH = 20;
const MOST_ROWS = 6;
const MOST_COLUMNS = 60;

class Counts extends Map<string, number> {
  add(name: string, amount = 1): void {
    this.set(name, (this.get(name) ?? 0) + amount);
  }

  get total(): number {
    return [...this.values()].reduce((sum, amount) => sum + amount, 0);
  }
}

export interface InsightsQuery {
  days: number;
  source?: string;
  now: number;
}

export async function describeUse(
  { home, settings }: Config,
  { days, source, now }: InsightsQuery,
  signal: AbortSignal,
): Promise<string> {
  const since = now - days * DAY_MS;
  const [tokens, sources, tools, skills, longest] = [
    new Counts(),
    new Counts(),
    new Counts(),
    new Counts(),
    new Counts(),
  ];
  const timeline = Array<number>(Math.min(days, MOST_COLUMNS)).fill(0);
  const hours = Array<number>(24).fill(0);
  const unpriced = new Set<string>();
  let usd = 0;

  function count(entry: Entry, label: string): void {
    if (entry.type === 'tool_result') tools.add(entry.item.name);
    if (entry.type === 'skill_loaded') skills.add(entry.name);
    if (entry.type === 'user') {
      longest.add(label);
      bump(timeline, Math.min(timeline.length - 1, Math.floor(((entry.at - since) / (now - since)) * timeline.length)));
      bump(hours, new Date(entry.at).getHours());
    }
    if ((entry.type !== 'assistant' && entry.type !== 'usage') || !entry.usage) return;
    const { model, usage } = entry;
    tokens.add(model, usage.input + usage.output + usage.cache_read + usage.cache_write);
    const cost = costOfRequest({ model, usage, at: entry.at }, settings['spending.prices']);
    if (cost === undefined) unpriced.add(model);
    else usd += cost;
  }

  for (const { id, title, header, activeAt } of storedSessions(home.sessions)) {
    if (activeAt < since) break;
    if (!header || (source && header.source !== source)) continue;
    // Reading many sessions must not hold up the others of this engine.
    await breathe(undefined, { signal });
    // What is older than the session itself was copied by /branch, and counts with the original.
    const entries = entriesOf(home.sessions, id).filter(({ at }) => at >= Math.max(since, header.created_at));
    if (entries.length > 0) sources.add(header.source);
    for (const entry of entries) count(entry, `${id} ${title.slice(0, 30)}`);
  }

  const span = days === 1 ? 'day' : countOf(days, 'day');
  if (sources.size === 0) return `No session${source ? ` from ${source}` : ''} was active in the last ${span}.`;
  const cost =
    unpriced.size === 0
      ? dollars(usd)
      : `${usd > 0 ? `${dollars(usd)}, and ` : ''}unknown for ${[...unpriced].join(', ')}`;
  const totals = columns([
    ['Sessions', grouped(sources.total)],
    ['Messages', grouped(longest.total)],
    ['Tool calls', grouped(tools.total)],
    ['Tokens', grouped(tokens.total)],
    ['Cost', cost],
    ['By day', `${localTime(since).slice(0, 10)} ${sparkline(timeline)} today`],
    ['By hour', `0h ${sparkline(hours)} 23h`],
  ]);
  const charts = {
    'Tokens by model': tokens,
    'Sessions by source': sources,
    Tools: tools,
    Skills: skills,
    'Longest sessions': longest,
  };
  const drawn = Object.entries(charts).flatMap(([name, counts]) =>
    counts.size > 0 ? [`${name}\n${bars(counts)}`] : [],
  );
  return [`The last ${span}`, totals, ...drawn].join('\n\n');
}

function entriesOf(folder: string, id: string): Entry[] {
  try {
    return readSession(folder, id).entries;
  } catch {
    // Deleted meanwhile, or of a newer format.
    return [];
  }
}

function bump(counts: number[], index: number): void {
  counts[index] = (counts[index] ?? 0) + 1;
}

function sparkline(values: number[]): string {
  const most = Math.max(...values);
  return values.map((value) => (value === 0 ? '·' : LEVELS[Math.ceil((value / most) * LEVELS.length) - 1])).join('');
}

function bars(counts: Counts): string {
  const top = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_ROWS);
  const most = top[0]?.[1] || 1;
  return columns(
    top.map(([name, amount]) => [name, `${'█'.repeat(Math.ceil((amount / most) * BAR_WIDTH))} ${grouped(amount)}`]),
    '  ',
  );
}
