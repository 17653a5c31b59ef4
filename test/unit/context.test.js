import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import t from 'tap';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { homeAt } from '#lib/config/home.js';
import { Overrides } from '#lib/config/overrides.js';
import { Permissions } from '#lib/engine/agent/approvals/permissions.js';
import { planCompaction } from '#lib/engine/agent/context/compaction/plan.js';
import { contextTokens } from '#lib/engine/agent/context/context-size.js';
import { toMessages } from '#lib/engine/agent/conversation.js';
import { Meter } from '#lib/engine/agent/model/meter.js';
import { SystemPrompt } from '#lib/engine/agent/context/system-prompt.js';
import { readContextFiles, readSubfolderFiles } from '#lib/engine/project/context-files.js';
import { costOf, priceOf } from '#lib/engine/models/catalog/prices.js';
import { SessionLog } from '#lib/engine/store/sessions/session-log.js';
import { scratch, writeFiles } from '../support/scratch.js';

const NO_USAGE = { input: 0, output: 0, cache_read: 0, cache_write: 0 };

const SOURCES = { skips: () => false, usersFolder: '/none', excludes: [], isCredential: () => false, obstacleTo() {} };
const read = async (folder, cap) => (await readContextFiles(folder, cap, SOURCES)).files;

function scope(t, settings = {}) {
  const root = scratch(t);
  process.env.CLAUDE_CONFIG_DIR = join(root, 'claude');
  return {
    log: SessionLog.create(root, { cwd: root, source: 'test', title: '' }),
    config: { home: { root }, overrides: new Overrides(), settings: { ...DEFAULT_SETTINGS, ...settings } },
    model: { contextWindow: 200_000 },
    permissions: new Permissions(
      { home: homeAt(root), settings: DEFAULT_SETTINGS, env: {}, overrides: new Overrides(), shellEnv: {} },
      root,
      () => {},
    ),
    secrets: async () => ({ apply: async (text) => ({ text, masked: 0 }) }),
    publishState() {},
  };
}

function project(t, files) {
  const root = scratch(t);
  writeFiles(root, { '.git/HEAD': '', 'app/keep': '', ...files });
  return root;
}

t.test("the first kind of context file loads, with Claude Code's beside it", async (t) => {
  const kinds = [
    ['HERMES.md'],
    ['AGENTS.md', 'app/AGENTS.override.md'],
    ['app/CLAUDE.md'],
    ['app/.cursorrules', 'app/.cursor/rules/a.mdc'],
  ];
  for (const [index, expected] of kinds.entries()) {
    const root = project(
      t,
      Object.fromEntries(kinds.slice(index).flatMap((names) => names.map((name) => [name, name]))),
    );
    const files = await read(join(root, 'app'), 1000);
    t.same(
      files.map(({ path }) => relative(root, path)),
      index < 2 ? [...expected, 'app/CLAUDE.md'] : expected,
    );
  }
});

t.test('context files are decoded and capped, and never reached through a link to a secret', async (t) => {
  const root = project(t, {
    'CLAUDE.md': Buffer.from(`\uFEFF${'é'.repeat(500)}${'z'.repeat(500)}`, 'utf16le'),
    '.env': 'SECRET',
    'app/node_modules/dep/AGENTS.md': 'FOREIGN',
  });
  symlinkSync('.env', join(root, 'HERMES.md'));
  symlinkSync('../.env', join(root, 'app/.cursorrules'));
  symlinkSync(join(project(t, { 'private.md': 'SECRET' }), 'private.md'), join(root, 'app/AGENTS.md'));
  t.match(await read(root, 100), [{ text: /^é{70}\n.*omitted.*\nz{20}$/, isClipped: true }]);
  t.same((await readSubfolderFiles([join(root, 'app/node_modules/dep/index.js')], root, SOURCES)).files, []);
});

t.test('a context file that is too large is not passed over in silence', async (t) => {
  const root = project(t, { 'AGENTS.md': 'x'.repeat(4 * 1024 * 1024 + 1), 'CLAUDE.md': 'Other' });
  t.match(await read(root, 100), [{ path: /AGENTS\.md$/, text: /could not be read \(it is over 4 MiB\)/ }]);
});

t.test('a frozen section holds across a resume, until a compaction', async (t) => {
  const session = scope(t);
  let memory = 'OLD';
  const sections = () => [{ name: 'Memory', isFrozen: true, read: () => memory }];
  const prompt = new SystemPrompt(session, sections);
  await prompt.sections();
  memory = 'FIRST';
  const built = await prompt.build();
  t.match(built, /FIRST$/);
  memory = 'NEW';
  t.same([await prompt.build(), await new SystemPrompt(session, sections).build()], [built, built]);
  session.log.append({ type: 'compaction', text: 'gist', kept_from: null, tokens: 1 });
  t.match(await prompt.build(), /NEW$/);
});

t.test('a price is exact or unknown', async (t) => {
  const usage = { input: 1e6, output: 1e6, cache_read: 1e6, cache_write: 1e6 };
  t.equal(costOf(usage, priceOf('claude-haiku-4-5-20251001')), 7.35);
  t.same(priceOf('anthropic/claude-opus-4.6'), priceOf('claude-opus-4-6'));
  for (const model of ['claude-opus-5-9', 'claude-opus-5-fast', 'constructor']) t.equal(priceOf(model, {}), undefined);
  t.equal(costOf(usage, { input: 1, output: 1 }), undefined, 'no cache price');
  t.equal(costOf(NO_USAGE, { input: 1, output: 1 }), undefined, 'no count');
  t.equal(costOf(NO_USAGE, { input: 0, output: 0 }), 0);
});

t.test('the meter prices each request, and prices them all anew when the settings change', async (t) => {
  const session = scope(t);
  const meter = new Meter(session);
  for (const input of [80_000, 80_000, 200_000]) meter.count('task', 'claude-haiku-5-5', { ...NO_USAGE, input });
  meter.count('task', 'claude-haiku-5-5', { ...NO_USAGE, input: 1e6, provider: 'ollama' });
  meter.topUp(1);
  t.same([meter.spend.usd.toFixed(3), meter.cost], ['0.116', null]);
  session.config.settings['spending.prices'] = { 'claude-haiku-5-5': { input: 1, output: 1 } };
  t.same([meter.cost.toFixed(2), meter.cap], ['1.36', 1]);
});

t.test("a subagent spends its parent's money", async (t) => {
  const [parent, child] = [1, 2].map(() => new Meter(scope(t, { 'spending.cap_usd': 1 })));
  child.reportTo(parent);
  child.countReply('claude-haiku-4-5', { ...NO_USAGE, input: 1e6 });
  t.match(parent.tallies, [{ task: 'subagent', calls: 1, usd: 1 }]);
  t.ok(child.isCapReached);
  parent.topUp(1);
  t.notOk(child.isCapReached);
});

t.test('sizes are estimated where the provider counts nothing, and a damaged cut loses nothing', async (t) => {
  const { log } = scope(t);
  const reply = (usage) =>
    log.append({ type: 'assistant', model: 'm', content: [{ type: 'text', text: 'four' }], usage });
  log.append({ type: 'user', admission_id: 'a', text: 'x'.repeat(400) });
  t.equal(planCompaction(log.branch, { exchanges: 0 }), undefined);
  reply(NO_USAGE);
  t.equal(contextTokens(log.branch, 50), 151);
  reply({ ...NO_USAGE, input: 900, output: 100 });
  log.append({ type: 'note', text: 'x'.repeat(40) });
  t.equal(contextTokens(log.branch, 50), 1010);

  const whole = toMessages(log.branch);
  log.append({ type: 'compaction', text: 'gist', kept_from: 'lost', tokens: 1 });
  t.same(toMessages(log.branch), whole);
});
