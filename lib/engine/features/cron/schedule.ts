// Reads every spelling of a schedule.
import { badArguments } from '../../../protocol/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { DAY_MS, MINUTE_MS, parseDuration } from '../../../base/duration.js';
import { momentOf, nextRun } from './calendar.js';
import type { Schedule } from './store.js';

const EXAMPLES = '30m, "every 2h", "in 45m", "weekdays at 9am", "every friday 4pm", 2031-01-08T07:30 or "0 9 * * 1-5"';
const MAX_LENGTH = 200;
const LONGEST_MS = 10 * 366 * DAY_MS;
const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_GROUPS: [RegExp, string][] = [
  [/^(day|daily|everyday)$/, '*'],
  [/^weekdays?$/, '1-5'],
  [/^weekends?$/, '0,6'],
];
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(?:(:\d\d)(?:\.\d+)?)?(z|[+-]\d\d:?\d\d)?)?$/;
const DAYS_AND_TIME = /^(?:every |on )?([a-z, ]+?) (?:at )?(noon|midnight|\d{1,2}(?::\d\d)? ?(?:am|pm)?)$/;
const FIVE_FIELDS = /^[\d*][\d*,/-]* [\d*][\d*,/-]*( [\w*,/#?-]+){3}$|^@(hourly|daily|weekly|monthly|yearly)$/;

/** What it returns has a run after `now`. */
export function parseSchedule(given: string, now: number, zone: string | undefined): Schedule {
  const display = given.trim().replace(/\s+/g, ' ');
  const fault = (problem: string) => badArguments(`"${clipEnd(display, 60)}" ${problem}. Write one like ${EXAMPLES}.`);
  let schedule: Schedule | undefined;
  let next: number | null = null;
  try {
    if (display.length <= MAX_LENGTH) schedule = read(display, now, zone);
    if (schedule) next = nextRun(schedule, now, zone);
  } catch {
    throw fault('has a field that is out of range');
  }
  if (!schedule) throw fault('is not a schedule');
  if (schedule.kind === 'interval' && (schedule.ms ?? Infinity) < MINUTE_MS)
    throw fault('is more often than once a minute');
  if (next === null) throw fault(schedule.kind === 'once' ? 'is in the past' : 'never comes');
  return schedule;
}

function read(display: string, now: number, zone: string | undefined): Schedule | undefined {
  const text = display.toLowerCase();
  const delay = text.startsWith('in ') && lengthOf(text.slice(3));
  if (delay) return { kind: 'once', run_at: now + delay, display };
  const period = lengthOf(text);
  if (period) {
    const length = { minutes: Math.ceil(period / MINUTE_MS), ...(period % MINUTE_MS > 0 && { ms: period }) };
    return { kind: 'interval', ...length, display: text.startsWith('every') ? display : `every ${display}` };
  }
  const moment = timestampIn(text, zone);
  if (moment !== undefined) return { kind: 'once', run_at: moment, display };
  const expr = FIVE_FIELDS.test(text) ? text : weeklyIn(text);
  return expr === undefined ? undefined : { kind: 'cron', expr, display };
}

function lengthOf(text: string): number | undefined {
  const ms = parseDuration(text);
  return ms && ms <= LONGEST_MS ? ms : undefined;
}

function timestampIn(text: string, zone: string | undefined): number | undefined {
  const [, date, time = '00:00', seconds = ':00', offset] = TIMESTAMP.exec(text) ?? [];
  if (!date) return undefined;
  const wallTime = `${date}T${time}${seconds}`;
  // Date would roll the 30th of February over into March.
  if (!new Date(`${wallTime}Z`).toISOString().startsWith(wallTime)) throw new RangeError(wallTime);
  const moment = offset ? Date.parse(wallTime + offset.toUpperCase()) : momentOf(wallTime, zone);
  if (Number.isNaN(moment)) throw new RangeError(text);
  return moment;
}

/** `weekdays at 8:30am` or `every mon and thu 16:00`, as a cron expression. */
function weeklyIn(text: string): string | undefined {
  const [, words = '', time = ''] = DAYS_AND_TIME.exec(text) ?? [];
  const days = words.split(/,? and |, ?| /).map(dayField);
  if (days.includes(undefined)) return undefined;
  const clock = time.replace('noon', '12pm').replace('midnight', '12am');
  const [, hours, minutes = '0', half] = /^(\d+)(?::(\d+))? ?(am|pm)?$/.exec(clock) ?? [];
  if (half && (Number(hours) < 1 || Number(hours) > 12)) throw new RangeError(time);
  const hour = half ? (Number(hours) % 12) + (half === 'pm' ? 12 : 0) : Number(hours);
  return `${Number(minutes)} ${hour} * * ${days.includes('*') ? '*' : days.join(',')}`;
}

function dayField(word: string): string | undefined {
  const index = word.length < 3 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(word));
  return index >= 0 ? String(index) : DAY_GROUPS.find(([spelling]) => spelling.test(word))?.[1];
}
