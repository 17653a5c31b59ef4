import t from 'tap';
import { BLUEPRINTS, fillBlueprint, findBlueprint } from '#lib/engine/features/cron/blueprints.js';
import { nextRun } from '#lib/engine/features/cron/calendar.js';
import { parseSchedule } from '#lib/engine/features/cron/schedule.js';

// A Wednesday.
const NOW = Date.parse('2030-01-02T12:00Z');

function runs(text, count, { zone = 'UTC', from = NOW } = {}) {
  const schedule = parseSchedule(text, from, zone);
  let at = from;
  return Array.from({ length: count }, () => new Date((at = nextRun(schedule, at, zone))).toISOString().slice(5, 16));
}

t.test('every spelling', async (t) => {
  for (const [text, ...expected] of [
    ['45m', '01-02T12:45', '01-02T13:30'],
    ['every 2h', '01-02T14:00', '01-02T16:00'],
    ['Every  Hour', '01-02T13:00'],
    ['every 3 days', '01-05T12:00'],
    ['1h30m', '01-02T13:30'],
    ['every 1.5h', '01-02T13:30'],
    ['90s', '01-02T12:01', '01-02T12:03', '01-02T12:04', '01-02T12:06'],
    ['in 1.5 days', '01-04T00:00'],
    ['in 45 minutes', '01-02T12:45'],
    ['2030-01-08T07:30:00', '01-08T07:30'],
    ['2030-01-08 07:30+02:00', '01-08T05:30'],
    ['15 6 * * MON-FRI', '01-03T06:15', '01-04T06:15', '01-07T06:15'],
    ['*/20 * * * *', '01-02T12:20', '01-02T12:40'],
    ['@daily', '01-03T00:00'],
    ['every friday 4pm', '01-04T16:00', '01-11T16:00'],
    ['weekdays at 8:30am', '01-03T08:30', '01-04T08:30', '01-07T08:30'],
    ['weekends at 12am', '01-05T00:00', '01-06T00:00'],
    ['every day at noon', '01-03T12:00'],
    ['every mon, tue and thursday at 16:05', '01-03T16:05', '01-07T16:05', '01-08T16:05'],
  ])
    t.same(runs(text, expected.length), expected, text);
});

t.test('a bad schedule is refused with an example', async (t) => {
  const bad = `|soon|0m|in 0m|every|5s|-5m|99999999d|61 * * * *|* * * * * *|*/0 * * * *|0 0 30 2 *|2030-02-30T10:00
    |2020-01-01T00:00|2030-01-08T07:30+99:99|weekdays at 25:00|weekdays at 13pm|monday at 9:75|someday at 9am`;
  for (const text of bad.split('|')) t.throws(() => parseSchedule(text, NOW, 'UTC'), /Write one like 30m/, `"${text}"`);
});

t.test('time zones and daylight saving', async (t) => {
  const newYork = (from) => ({ zone: 'America/New_York', from: Date.parse(from) });
  t.same(runs('every day at 9am', 1, { zone: 'Asia/Kolkata' }), ['01-03T03:30']);
  t.same(runs('2030-07-01T09:00', 1, { zone: 'Europe/Berlin' }), ['07-01T07:00']);
  t.same(runs('every day at 9am', 2, newYork('2030-03-09T00:00Z')), ['03-09T14:00', '03-10T13:00']);
  t.same(runs('30 2 * * *', 2, newYork('2030-03-10T00:00Z')), ['03-10T07:00', '03-11T06:30'], 'a skipped time runs');
  t.same(runs('30 1 * * *', 2, newYork('2030-11-03T00:00Z')), ['11-03T05:30', '11-04T06:30'], 'a repeated one, once');
  t.same(runs('30 1 * * *', 1, newYork('2030-11-03T06:10Z')), ['11-04T06:30'], 'also seen from the repeated hour');
  t.same(runs('24h', 1, newYork('2030-03-09T14:00Z')), ['03-10T14:00'], 'an interval is elapsed time');
});

t.test('any text is refused with an example, or has a run to come', async (t) => {
  const pieces = `every in at on and day weekdays fri noon 9am 12:30 30m 2 h 0 7 59 * * * */5 1-5 , - / L # ? jan
    2030-03-10T02:30 Z @daily é constructor`.split(/\s+/);
  let seed = 20300102;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const wrong = [];
  let accepted = 0;
  for (let round = 0; round < 4000; round++) {
    const text = Array.from({ length: 1 + below(5) }, () => pieces[below(pieces.length)] + (below(8) ? ' ' : '')).join(
      '',
    );
    try {
      if (!(nextRun(parseSchedule(text, NOW, 'UTC'), NOW, 'UTC') > NOW)) wrong.push(text);
      accepted++;
    } catch (error) {
      if (!error.message.includes('Write one like')) wrong.push(text);
    }
  }
  t.same(wrong, []);
  t.ok(accepted > 30);
});

t.test('blueprints', async (t) => {
  const names = ['weekly-review', 'morn', 'drift', 'mornign-brief'].map((name) => findBlueprint(name).name);
  t.same(names, ['weekly-review', 'morning-brief', 'docs-drift', 'morning-brief']);
  t.throws(() => findBlueprint('w'), /several blueprints. Choose from workday-start, weekly-review,/);
  t.throws(() => findBlueprint('zzz'), /no blueprint "zzz"/);
  for (const blueprint of BLUEPRINTS) {
    const required = Object.entries(blueprint.slots).flatMap(([name, { fallback }]) => (fallback ? [] : `${name}=x`));
    t.equal(parseSchedule(fillBlueprint(blueprint, required).schedule, NOW, 'UTC').kind, 'cron', blueprint.name);
  }
  const reminder = findBlueprint('custom');
  t.match(fillBlueprint(reminder, ['what=a=b {time}', 'recurrence=weekends']), {
    schedule: 'weekends at 09:00',
    prompt: /: a=b \{time\}$/,
  });
  for (const slots of [['time=10:00'], ['what=x', 'time=24:00'], ['what=x', 'recurrence=often'], ['who=me'], ['x']])
    t.throws(() => fillBlueprint(reminder, slots), /For example: \/blueprint custom-reminder what="your words"/);
});
