import t from 'tap';
import { formatDuration, leadingDuration, parseDuration } from '#lib/base/duration.js';

const SECONDS = {
  '30s': 30,
  '90 seconds': 90,
  '1.5h': 5400,
  'every 1.5h': 5400,
  '1h30m': 5400,
  '1h 30m': 5400,
  '1 hour 30 minutes': 5400,
  '2 hrs': 7200,
  'Every Hour': 3600,
  'every week': 604_800,
  '1W': 604_800,
  '1d12h': 129_600,
};

t.test('every spelling works alone and in front of a sentence', async (t) => {
  for (const [text, seconds] of Object.entries(SECONDS)) {
    t.equal(parseDuration(text), seconds * 1000, text);
    t.same(leadingDuration(`${text}  it's\n up?`), [seconds * 1000, "it's\n up?"], text);
  }
  for (const text of ['', '5', '-5m', '5mb', '1,5h', 'every', 'hour', '5m later'])
    t.equal(parseDuration(text), undefined, text);
});

t.test('a sentence that starts with a length of its own keeps it', async (t) => {
  t.same(leadingDuration('1h 30 second summary'), [3_600_000, '30 second summary']);
  t.same(leadingDuration('5m 3d chart'), [300_000, '3d chart']);
});

t.test('what is printed can be typed', async (t) => {
  const printed = {
    0: '0s',
    450: '450ms',
    1234: '1.2s',
    9999: '10s',
    65_400: '1m05s',
    300_000: '5m',
    90_000_000: '1d01h',
  };
  for (const [ms, text] of Object.entries(printed)) t.equal(formatDuration(Number(ms)), text);
  for (const seconds of Object.values(SECONDS)) t.equal(parseDuration(formatDuration(seconds * 1000)), seconds * 1000);
});
