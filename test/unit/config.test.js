import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { parseEnvFile } from '#lib/config/env-file.js';
import { findHome, homeAt } from '#lib/config/home.js';
import { saveSetting } from '#lib/config/settings/save.js';
import { withoutSecrets } from '#lib/config/strip-secrets.js';
import { scratch } from '../support/scratch.js';

async function load(t, files, env = {}) {
  const config = new Config(homeAt(scratch(t, files)), env);
  await config.refresh();
  return config;
}
const settingsOf = async (t, yaml, env) => (await load(t, { 'config.yaml': yaml }, env)).settings;

t.test('the model may be spelled in each of the ways Hermes reads', async (t) => {
  for (const yaml of ['model: m', 'model: {default: m}', 'model: {name: m}', 'model:\n  model: ${env:M}']) {
    t.equal((await settingsOf(t, yaml, { M: 'm' }))['model.default'], 'm', yaml);
  }
  t.equal((await settingsOf(t, 'model: {provider: anthropic}'))['model.default'], undefined);
});

t.test('unknown keys, empty sections and other encodings change nothing', async (t) => {
  const yaml = '\uFEFFagent:\r\nbrowser: {x: 1}\r\napprovals:\r\n  timeout: "45"\r\n';
  for (const bytes of [Buffer.from(yaml), Buffer.from(yaml, 'utf16le')]) {
    t.match(await settingsOf(t, bytes), { 'approvals.timeout': 45, 'agent.api_max_retries': 3 });
  }
  t.equal((await settingsOf(t, '# nothing yet\n'))['approvals.timeout'], 300);
  t.equal((await settingsOf(t, 'agent: {max_turns: unlimited}'))['agent.max_turns'], 0);
});

t.test('a wrong value names the file, the line and what is expected', async (t) => {
  await t.rejects(
    settingsOf(t, 'a: 1\napprovals:\n  timeout: soon'),
    /yaml, line 3: approvals\.timeout must be seconds/,
  );
  await t.rejects(settingsOf(t, 'terminal: docker'), /line 1: terminal must be a section/);
  await t.rejects(settingsOf(t, '- a list'), /the file must be a section/);
  await t.rejects(settingsOf(t, 'approvals: {}\napprovals: {}'), /line 2: not valid YAML \(approvals is written twice/);
});

t.test('files saved on other systems read alike, and what a web page adds is named', async (t) => {
  t.equal((await settingsOf(t, 'agent:\r  system_prompt: “café” €\r'))['agent.system_prompt'], '“café” €');
  const windows = Buffer.from('approvals:\n  deny: [read(r\xe9sum\xe9.pdf)]', 'latin1');
  await t.rejects(settingsOf(t, windows), /line 2: approvals.deny holds bytes that are not UTF-8/);
  await t.rejects(settingsOf(t, 'approvals:\n\u00a0\u00a0deny: [x]'), /line 2: .*no-break space/);
  await t.rejects(settingsOf(t, 'approvals:\n  deny:\u00a0[x]\n  ask: []'), /line 2: .*no-break space/);
  await t.rejects(settingsOf(t, '```yaml\nmodel: m\n```'), /line 1: .*Markdown fence/);
  t.equal((await settingsOf(t, 'agent:\n  system_prompt: |\n    \u00a0a'))['agent.system_prompt'], '\u00a0a\n');
});

t.test('.env is read as people write it', async (t) => {
  const text =
    'export A = one # note\r\n# B=no\r\nC="two # kept\\n" # note\nD=\'x\ny\'\nE=#hash\nF=\nG= # none\nnonsense';
  t.strictSame(parseEnvFile(text), { A: 'one', C: 'two # kept\n', D: 'x\ny', E: '#hash', F: '', G: '' });
});

t.test('the active profile is the home, unless HERMES_HOME already names one', async (t) => {
  const root = scratch(t, { active_profile: 'work\n', 'profiles/play/active_profile': 'work' });
  t.equal(findHome({ HERMES_HOME: root }).root, join(root, 'profiles/work'));
  t.equal(findHome({ HERMES_HOME: join(root, 'profiles/play') }).root, join(root, 'profiles/play'));
});

t.test('undoing a broken edit of both files restores what .env said', async (t) => {
  const config = await load(t, { '.env': 'A=1', 'config.yaml': 'model: m' });
  for (const [env, yaml] of [
    ['A=2', 'model: ['],
    ['A=1', 'model: m'],
  ]) {
    writeFileSync(config.home.env, env);
    writeFileSync(config.home.config, yaml);
    await config.refresh();
  }
  t.same(config.fileEnv, { A: '1' });
});

t.test('a key stays the name that was written, even one that YAML would take for a switch or a number', async (t) => {
  const run = '{type: exec, command: ls}';
  const yaml = `base: &base ${run}\nquick_commands:\n  n: ${run}\n  off: ${run}\n  3.10: {<<: *base}\n`;
  const config = await load(t, { 'config.yaml': yaml });
  t.same(Object.keys(config.settings.quick_commands), ['n', 'off', '3.10']);
  t.match(config.settings.quick_commands['3.10'], { command: 'ls' });
  await saveSetting(config, 'quick_commands.n', undefined);
  t.same(Object.keys(config.settings.quick_commands), ['off', '3.10']);
});

t.test('an exported config.yaml loses each secret, and nothing else', async (t) => {
  const secrets = [
    'GITHUB_PAT: abc',
    'DB_PASS: 123456',
    'X-Auth: abc',
    'minimax_tokens: abc',
    'DATABASE_URL: postgres://me:pw@db/app',
  ];
  const others = ['max_tokens: 8000', 'auth: oauth', 'PATH: /bin', 'url: https://example.com:8443/a@b', 'token: ${T}'];
  const stripped = (line) => withoutSecrets(Buffer.from(line), true).toString();
  for (const line of secrets) t.equal(stripped(line), `${line.split(':')[0]}: ""`);
  for (const line of others) t.equal(stripped(line), line);
});
