// Keys are fuzzed in tui-decoder.test.js, schedules in cron-schedule.test.js and shell lines in policy-bash.test.js.
import { structuredPatch } from 'diff';
import t from 'tap';
import { parseRule } from '#lib/engine/policy/rules.js';
import { parseSession } from '#lib/engine/store/sessions/parse.js';
import { currentBranch } from '#lib/engine/store/sessions/records.js';
import { applyHunks } from '#lib/engine/tools/edit/v4a-apply.js';
import { parseV4a, pathsInV4a } from '#lib/engine/tools/edit/v4a-parse.js';
import { encodeFrame, LineSplitter } from '#lib/protocol/framing.js';
import assert from 'node:assert/strict';
import { SEED, seeded } from '../support/random.js';

const AWKWARD = ['a', 'word ', '\n', '\r', '\0', '\u2028', '"', '\\', '界', '👩‍🔬', '\x1b[2J', '{', '}'];

/** `check` throws on a wrong case. */
function property(name, cases, check) {
  t.test(`${name} (seed ${SEED})`, async (t) => {
    const random = seeded();
    t.doesNotThrow(() => Array.from({ length: cases }, () => check(random)));
  });
}

const awkwardText = ({ some, pick }, most) => some(most, () => pick(AWKWARD)).join('');

property('frames arrive whole however they are split, and an oversized one costs only itself', 1000, (random) => {
  const limit = 90;
  const frames = random.some(8, (id) => encodeFrame({ id, result: awkwardText(random, 20) }));
  const seen = [];
  const splitter = new LineSplitter(
    limit,
    (line) => seen.push(line),
    () => seen.push('oversized'),
  );
  const bytes = Buffer.from(frames.join(''));
  for (let start = 0; start < bytes.length;) splitter.push(bytes.subarray(start, (start += 1 + random.below(120))));
  const lines = frames.map((frame) => frame.slice(0, -1));
  assert.deepEqual(
    seen,
    lines.map((line) => (Buffer.byteLength(line) > limit ? 'oversized' : line)),
  );
});

property('damage to a session costs only the records that it touches', 1000, (random) => {
  const { below, pick, some } = random;
  const entries = some(12, (n) => ({
    id: `e${n}`,
    parent: n ? `e${n - 1}` : null,
    at: n,
    type: 'note',
    text: awkwardText(random, 9),
  }));
  const damages = [
    (line) => line.subarray(0, below(line.length)),
    (line) => Buffer.alloc(line.length),
    () => Buffer.from(some(40, () => below(256))),
    () => Buffer.from(pick(['null', '[]', '7', '{"type":"note"}', '{"type":"constructor"}', '['.repeat(5000)])),
  ];
  const intact = entries.filter(() => below(4) > 0);
  const lines = entries.flatMap((entry) => {
    const line = Buffer.from(JSON.stringify(entry));
    return [intact.includes(entry) ? line : pick(damages)(line), Buffer.from(pick(['\n', '\r\n', '\n\n', '\0\0\n']))];
  });
  assert.deepEqual(currentBranch(parseSession(Buffer.concat(lines)).entries), intact);
});

property('tangled parents still give a branch in the order written', 1000, ({ some, below }) => {
  const links = some(10, (id) => ({ id: String(id), parent: String(below(12)) }));
  const branch = currentBranch(links);
  assert.deepEqual(
    branch,
    links.filter((link) => branch.includes(link)),
  );
  assert.equal(branch.at(-1), links.at(-1));
});

const RULE_PIECES =
  String.raw`exact( read( write( fetch( tool( ( ) ) * ** ? [ ] [! [z-a] \ ~ ~/ / . : - git a.com 80 é $ + {`
    .split(' ')
    .concat(' ', ' in /', '\n');

property(
  'a rule is understood or refused in words, and denying is never narrower than allowing',
  5000,
  ({ some, pick }) => {
    const text = some(6, () => pick(RULE_PIECES)).join('');
    let allow;
    try {
      allow = parseRule(text, 'allow', 'test');
    } catch (error) {
      return assert.match(error.message, /^The rule .*Write a command/s, text);
    }
    if (allow.kind !== 'command') return;
    const deny = parseRule(text, 'deny', 'test');
    for (const command of [text.trim(), text.replace(/[*?]/g, 'x'), some(4, () => pick(RULE_PIECES)).join('')]) {
      assert.ok(!allow.matches(command) || deny.matches(command), JSON.stringify({ text, command }));
    }
    if (!/[*?[]/.test(text)) assert.ok(allow.matches(text.trim()) && !allow.matches(`x${text.trim()}`), text);
  },
);

property('a patch made from two texts turns the one into the other', 1000, ({ some, pick, below }) => {
  const line = (name) => `${pick(['', '  ', '\t', '+', '-', '@@ ', '*** '])}${name} ${pick(['é', '$&', '\\', ';'])}`;
  const before = ['first', ...some(30, (n) => line(`old${n}`))];
  const after = [...before.flatMap((old, n) => (below(5) ? old : some(2, (k) => line(`new${n}.${k}`)))), 'last'];
  const join = (lines, ending) => lines.map((text) => text + ending).join('');
  const { hunks } = structuredPatch('f', 'f', join(before, '\n'), join(after, '\n'), '', '', { context: 1 + below(3) });
  const patch = [
    '*** Begin Patch',
    '*** Update File: f',
    ...hunks.flatMap(({ lines }) => ['@@', ...lines]),
    '*** End Patch',
  ];
  const ending = pick(['\n', '\r\n']);
  const [operation] = parseV4a(join(patch, pick(['\n', '\r\n'])));
  assert.equal(applyHunks(join(before, ending), operation.hunks), join(after, ending));
});

const PATCH_LINES = `Begin Patch, End Patch, End of File, Add File: a, Update File: b, Update File:, Delete File: c,
  Move File: d -> e, Move File: d, Move to: f`
  .split(/,\s+/)
  .map((line) => `*** ${line}`)
  .concat('@@', '@@ one', ' one', '-one', '-two', '+three', '+', '', ' ', 'stray', '\\ No newline');

property('a jumbled patch is applied or refused in words', 5000, ({ some, pick }) => {
  const patch = ['*** Update File: b', ...some(6, () => pick(PATCH_LINES))].join('\n');
  try {
    const operations = parseV4a(patch);
    assert.equal(operations.length, pathsInV4a(patch).length, patch);
    for (const { hunks = [] } of operations)
      assert.doesNotMatch(applyHunks('one\ntwo\none', hunks), /undefined/, patch);
  } catch (error) {
    if (error.constructor !== Error) throw error;
  }
});
