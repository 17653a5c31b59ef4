import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { parseEnvFile, saveEnvVariable, variablesIn, withoutReferences } from '#lib/config/env-file.js';
import { findHome, homeAt } from '#lib/config/home.js';
import { saveSetting } from '#lib/config/settings/save.js';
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

// The values are those of python-dotenv 1.2.5, loading with override as Hermes Agent does.
t.test('references and escapes in .env are read as python-dotenv reads them', async (t) => {
  const shell = { SHELL_ONLY: 's', BOTH: 'shell', EMPTY: '' };
  const cases = {
    '${BOTH}-${SHELL_ONLY}': 'file-s',
    '"${BOTH}"': 'file',
    "'${BOTH}'": 'file',
    $BOTH: '$BOTH',
    '${LATER}': '',
    '${UNSET:-a b}': 'a b',
    '${EMPTY:-unused}': '',
    '${UNSET:-${BOTH}}': '${BOTH}',
    '${env:BOTH} ${BOTH': '${env:BOTH} ${BOTH',
    '\\${BOTH}': '\\file',
    '${constructor}': '',
    "'it\\'s \\\\ \\n'": "it's \\ \\n",
    '"a\\rb\\\'\\d"': "a\rb'\\d",
    '"two\r\nlines"': 'two\nlines',
  };
  for (const [written, value] of Object.entries(cases))
    t.equal(variablesIn(`BOTH=file\nX=${written}\nLATER=1`, shell).X, value, written);
  t.equal(variablesIn('BOTH=${BOTH}:more', shell).BOTH, 'shell:more');
});

t.test('a saved secret reads back as it was typed', async (t) => {
  const path = join(scratch(t), '.env');
  for (const secret of ['a${HOME}b$&', 'x\\n"\'\ry\n#\t\x01é']) {
    await saveEnvVariable(path, 'A', withoutReferences(secret));
    t.equal(variablesIn(readFileSync(path, 'utf8'), { HOME: '/h' }).A, secret);
  }
});

t.test('a backend is never taken for the local shell, wherever it is named', async (t) => {
  const modal = { '.env': 'TERMINAL_ENV=modal' };
  await t.rejects(load(t, modal), /^TERMINAL_ENV=modal: .* must be local/);
  await t.rejects(settingsOf(t, 'terminal: {backend: ""}', { TERMINAL_ENV: 'daytona' }), /TERMINAL_ENV=daytona/);
  await t.rejects(
    settingsOf(t, 'terminal: {env_type: modal}', { TERMINAL_ENV: 'local' }),
    /terminal\.env_type must be/,
  );
  for (const yaml of ['terminal: {backend: local, env_type: ssh}', 'terminal: {env_type: Local}'])
    await t.resolves(load(t, { ...modal, 'config.yaml': yaml }));
});

t.test('HERMES_TIMEZONE outranks the setting, from the shell or from .env', async (t) => {
  const [tokyo, berlin] = [{ HERMES_TIMEZONE: 'Asia/Tokyo' }, 'timezone: Europe/Berlin'];
  t.equal((await settingsOf(t, berlin, tokyo)).timezone, 'Asia/Tokyo');
  t.equal((await settingsOf(t, berlin, { HERMES_TIMEZONE: ' ' })).timezone, 'Europe/Berlin');
  t.equal((await load(t, { '.env': 'HERMES_TIMEZONE=Asia/Seoul' }, tokyo)).settings.timezone, 'Asia/Seoul');
  await t.rejects(load(t, {}, { HERMES_TIMEZONE: 'Tokio' }), /HERMES_TIMEZONE=Tokio: .*must be a time zone/);
});

t.test('a list of rules kept as text is read as that list, or refused by its key', async (t) => {
  const denied = async (value, env) => (await settingsOf(t, `approvals:\n  deny: ${value}`, env))['approvals.deny'];
  const json = '["touch a*", "make b*"]';
  const lists = [`'${json}'`, `"['touch a*', 'make b*']"`, '"[touch a*, make b*,]"', `['${json}']`, `|\n    ${json}`];
  for (const value of [...lists, '${RULES}', `>\n    ["touch a*",\n    "make b*"]`])
    t.strictSame(await denied(value, { RULES: json }), ['touch a*', 'make b*'], value);
  for (const rule of ['git push *', 'git * --force*', 'read(*.{pem,key})', 'exact(a; b)'])
    t.strictSame(await denied(JSON.stringify(rule)), [rule]);
  const entries = ['[Rr]m *', 'curl * | sh', 'echo "a, b"', 'echo ${HOME}', 'exact(a*, b\nc)'];
  t.strictSame(await denied(JSON.stringify(entries)), entries);
  t.strictSame(await denied('"[]"'), []);

  const unclear = [
    'touch a, make b',
    'touch a; make b',
    'a*|b*',
    'touch a* make b*',
    'read(a) read(b)',
    '- touch a',
    '"touch a"',
    '["touch a", "make b"',
    "('touch a', 'make b')",
    "{'touch a'}",
    `"${json}"`,
    "['a\\\\b']",
    'touch a\nmake b',
  ].map((text) => JSON.stringify(text));
  unclear.push('\n    touch a\n    make b', '>\n    touch a\n    make b', '[“touch a”]', '\n    - touch a*, make b*');
  unclear.push(`['["touch a"']`, '{0: touch a}', '${UNSET}', '["read(${UNSET}/*)"]');
  for (const value of unclear) await t.rejects(denied(value), /line \d: approvals\.deny (must be a list|holds)/, value);
});

t.test('so is every other list that guards', async (t) => {
  for (const key of ['approvals.ask', 'agent.disabled_toolsets', 'plugins.disabled', 'skills.disabled']) {
    const read = (text) => settingsOf(t, `${key.replace('.', ':\n  ')}: ${JSON.stringify(text)}`);
    t.strictSame((await read("['a', 'b']"))[key], ['a', 'b']);
    for (const text of ['a, b', 'a\nb']) await t.rejects(read(text), new RegExp(`${key} must be a list`));
  }
  await t.rejects(settingsOf(t, 'agent: {disabled_toolsets: terminal file}'), /disabled_toolsets must be a list/);
  const hook = (matcher) => settingsOf(t, JSON.stringify({ hooks: { pre_tool_call: [{ command: 'x', matcher }] } }));
  for (const matcher of ['terminal,patch', 'terminal | patch', '["terminal"]', '[terminal]'])
    await t.rejects(hook(matcher), /hooks must be .*terminal\|patch/);
  await t.resolves(hook('[a-z]{2,9}|mcp__.*'));
});

t.test('a guard that stands where it is not read stops the start', async (t) => {
  const misplaced = [
    'approvals.deny: [a]',
    'approvals:\ndeny: [a]',
    'Approvals: {deny: [a]}',
    'approval: {denylist: [a]}',
  ];
  for (const yaml of misplaced) await t.rejects(settingsOf(t, yaml), /guards nothing; write approvals: \{deny: …\}/);
  await t.rejects(settingsOf(t, 'terminal:\nbackend: docker'), /line 2: backend is not read/);
  await t.rejects(settingsOf(t, 'hooks: {pre-tool-call: [{command: x}]}'), /write hooks: \{pre_tool_call/);
  await t.resolves(settingsOf(t, 'web: {backend: x}\napprovals: {denial_breaker_threshold: 3}\ndeny: []'));

  const home = homeAt(scratch(t));
  symlinkSync('unmounted/config.yaml', home.config);
  await t.rejects(new Config(home, {}).refresh(), /link that leads nowhere/);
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

t.test('the parsed file is kept for the next start, sealed, and only for that very text', async (t) => {
  const yaml =
    'approvals:\n  deny: [touch one]\nmodel: {default: "${M}", api_key: key-in-the-file}\ndisplay:\n  mouse: 7\n';
  const home = homeAt(scratch(t, { 'config.yaml': yaml, 'tui/used': '' }));
  const kept = join(home.own, 'config.cache');
  async function start(M) {
    const config = new Config(home, { M });
    await config.refresh();
    return [config.settings['approvals.deny'], config.settings['model.default'], config.oddValues];
  }
  const [, , odd] = await start('first');
  const sealed = readFileSync(kept);
  t.notMatch(sealed.toString('latin1'), /key-in-the-file|touch/);
  t.match(odd, [/config\.yaml.*5.*display\.mouse/]);
  t.same(await start('second'), [['touch one'], 'second', odd]);
  t.same(readFileSync(kept), sealed, 'it was not parsed again');
  writeFileSync(home.config, yaml.replace('one', 'two'));
  t.same((await start())[0], ['touch two']);
  writeFileSync(kept, readFileSync(kept).subarray(0, 20));
  t.same((await start())[0], ['touch two']);
});
