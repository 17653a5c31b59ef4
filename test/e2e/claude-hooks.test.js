import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { markdown, open, openTrusted, trust } from '../support/claude.js';
import { configure, mock, reaches } from '../support/mcp.js';
import { call, gate } from '../support/model-server.js';
import { run } from '../support/program.js';
import { onLinux, SMART } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const hook = (command, matcher, more) => ({ matcher, hooks: [{ type: 'command', command, ...more }] });
const settings = (hooks, name = 'settings.json') => ({ [`.claude/${name}`]: JSON.stringify({ hooks }, null, 1) });
const prints = (reply) => `echo '${JSON.stringify(reply)}'`;
const decides = (hookSpecificOutput) => prints({ hookSpecificOutput });
const shell = (command) => call('terminal', { command });
const patch = (...lines) => call('patch', { patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });
const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1).messages);
const heardIn = (world) => world.read('heard.log').trim().split('\n').map(JSON.parse);

/** One turn with one call, and the state that it ends in. */
async function attempt(session, step, choice) {
  session.world.model.add(step, 'Done.');
  const [request] = await Promise.all([choice && session.answer(choice), session.turn('go')]);
  return { ...session.payloads('tool.complete').at(-1), request: request ? JSON.stringify(request) : undefined };
}

const GUARD = `const { tool_name, tool_input: given } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
  const text = [given.content, given.new_string].join();
  if (given.file_path?.startsWith(process.env.CLAUDE_PROJECT_DIR + '/locked/') || /FIXME/.test(text) || /^rm /.test(given.command)) {
    console.error('no ' + tool_name);
    process.exit(2);
  }`;
const guarded = {
  ...settings({ PreToolUse: [hook('node "$CLAUDE_PROJECT_DIR"/tools/guard.cjs', 'Bash|Edit|Write')] }),
  'tools/guard.cjs': GUARD,
  'a.txt': 'alpha\n',
  'locked/b.txt': 'beta\n',
};

t.test("hooks hear Claude Code's events and input", async (t) => {
  const events = 'SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure SubagentStop Stop SessionEnd';
  const log = hook('cat >> heard.log; env > env.log');
  const hooks = Object.fromEntries(events.split(' ').map((event) => [event, [log]]));
  const world = await makeWorld(t, {
    files: { ...settings(hooks), ...settings(hooks, 'settings.local.json'), 'a.txt': 'alpha' },
    home: { 'agents/rev.md': markdown('description: d', 'x') },
    replies: [
      call('delegate_task', { goal: 'look', agent: 'rev' }),
      call('read_file', { path: 'a.txt' }),
      'Seen.',
      shell('false'),
      call('mcp__my_notes__look'),
      'Done.',
    ],
  });
  configure(world, { 'my-notes': mock() });
  const session = await openTrusted(t, world, { yolo: true });
  t.match(session.question, 'Run at Stop: cat >> heard.log');
  await reaches(session, { 'my-notes': 'connected' });
  await session.turn('go');
  await session.request('session.close');
  const read = { tool_name: 'Read', tool_input: { file_path: join(world.project, 'a.txt') }, agent_type: 'rev' };
  t.match(heardIn(world), [
    { hook_event_name: 'SessionStart', source: 'startup', cwd: world.project, session_id: session.snapshot.session_id },
    { hook_event_name: 'UserPromptSubmit', prompt: 'go' },
    { hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_input: { prompt: 'look', subagent_type: 'rev' } },
    { hook_event_name: 'PreToolUse', ...read },
    { hook_event_name: 'PostToolUse', ...read },
    { hook_event_name: 'SubagentStop', agent_type: 'rev', last_assistant_message: 'Seen.' },
    { hook_event_name: 'PostToolUse', tool_name: 'Agent' },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'false' } },
    { hook_event_name: 'PostToolUseFailure', tool_name: 'Bash' },
    { hook_event_name: 'PreToolUse', tool_name: 'mcp__my-notes__look' },
    { hook_event_name: 'PostToolUse', tool_name: 'mcp__my-notes__look' },
    { hook_event_name: 'Stop', stop_hook_active: false },
    { hook_event_name: 'SessionEnd' },
  ]);
  t.notMatch(world.read('env.log'), DUMMY_KEY);
});

t.test('a guard blocks what it blocks in Claude Code, in every file of a patch', async (t) => {
  const world = await makeWorld(t, { files: guarded });
  symlinkSync('locked', join(world.project, 'door'));
  const session = await openTrusted(t, world, { yolo: true });
  const fine = ['*** Add File: new.txt', '+new'];
  const blocked = [
    [shell('rm nothing'), 'Bash'],
    [call('write_file', { path: 'x/../locked/c.txt', content: '' }), 'Write'],
    [call('write_file', { path: 'door/c.txt', content: '' }), 'Write'],
    [call('patch', { path: 'a.txt', old_string: 'alpha', new_string: 'FIXME' }), 'Edit'],
    [patch(...fine, '*** Update File: locked/b.txt', '-beta', '+b'), 'Edit'],
    [patch(...fine, '*** Update File: a.txt', '-alpha', '+FIXME'), 'Edit'],
    [patch(...fine, '*** Delete File: a.txt'), 'Bash'],
    [patch('*** Move File: a.txt -> locked/a.txt'), 'Write'],
    [patch('*** Move File: locked/b.txt -> b.txt'), 'Edit'],
  ];
  for (const [step, name] of blocked) t.match(await attempt(session, step), { state: 'blocked', output: name });
  t.notOk(world.has('new.txt'));
  t.match(await attempt(session, patch(...fine, '*** Update File: a.txt', '-alpha', '+a')), { state: 'succeeded' });
});

t.test('matchers, exit codes and JSON; a guard that cannot answer asks', async (t) => {
  const no = 'echo why >&2; exit 2';
  const cases = [
    ...['', '*', 'Bas.', 'Edit, Bash', 'as(h)'].map((matcher) => [hook(no, matcher), 'blocked', /: why/]),
    ...['Bas', 'bash', 'terminal'].map((matcher) => [hook(no, matcher), 'succeeded']),
    [hook(no, 'Bash', { if: 'Bash(echo *)' }), 'blocked'],
    [hook(no, 'Bash', { if: 'Bash(git *)' }), 'succeeded'],
    [hook(no, '*', { if: 'Edit(*.ts)' }), 'succeeded'],
    [hook('sh', 'Bash', { args: ['-c', 'echo "$0" >&2; exit 2', 'a ${CLAUDE_PROJECT_DIR}'] }), 'blocked', /: a \//],
    [hook(`${decides({ permissionDecision: 'deny', permissionDecisionReason: 'so' })}; exit 1`), 'blocked', /: so$/],
    [hook(prints({ decision: 'block', reason: 'old' })), 'blocked', /: old$/],
    [hook('echo chatter'), 'succeeded'],
    [hook(decides({ permissionDecision: 'ask', permissionDecisionReason: 'sure?' })), 'denied', /asks: sure/],
    [hook(decides({ updatedInput: { command: 'ls' } })), 'denied', /would change/],
    [hook('exit 1'), 'denied', /could not answer.*code 1/],
    [hook('echo {oops'), 'denied', /not valid JSON/],
    [hook('sleep 30', '', { timeout: 0.1 }), 'denied', /could not answer/],
    [{ hooks: [{ type: 'prompt', prompt: 'Safe?' }] }, 'denied', /cannot run here/],
  ];
  const world = await makeWorld(t, { files: settings({ PreToolUse: cases.map(([each]) => each) }) });
  const session = await openTrusted(t, world, { yolo: true });
  for (const [each, state, text = /^/] of cases) {
    writeFiles(world.project, settings({ PreToolUse: [each] }));
    const result = await attempt(session, shell('true && echo hi'), state === 'denied' && 'deny');
    t.match([result.state, result.request ?? result.output], [state, text], JSON.stringify(each));
  }
});

t.test('no hook allows a call, and none runs before trust', async (t) => {
  const hooks = { PreToolUse: [hook(`touch heard; ${decides({ permissionDecision: 'allow' })}`)] };
  const world = await makeWorld(t, { files: { ...settings(hooks), 'a.txt': '' } });
  const session = await open(t, world);
  t.match(await attempt(session, call('read_file', { path: 'a.txt' })), { state: 'succeeded' });
  t.notOk(world.has('heard'));
  await trust(session);
  t.match(await attempt(session, shell('touch made'), 'deny'), { state: 'denied' });
  t.ok(world.has('heard'));
});

t.test('context, a refused message, and a Stop that sends the model back', async (t) => {
  const world = await makeWorld(t, {
    files: settings({
      SessionStart: [hook('echo from-start', 'startup'), hook('echo from-compact', 'compact')],
      UserPromptSubmit: [hook('if grep -q hunter2; then echo a password >&2; exit 2; fi; echo from-prompt')],
      PostToolUse: [hook('echo lint-failed >&2; exit 2'), hook(decides({ additionalContext: 'from-post' }))],
      Stop: [hook(`grep -q '"stop_hook_active":true' || ${prints({ decision: 'block', reason: 'test-first' })}`)],
    }),
    replies: [shell('echo hi'), 'Done.', 'Tested.'],
  });
  const session = await openTrusted(t, world);
  t.match(await session.turn('use hunter2'), { outcome: 'failed', error: /Not sent.*a password/ });
  t.match(await session.turn('go'), { outcome: 'completed', text: 'Tested.' });
  t.match(lastRequest(world), /from-start.*from-prompt.*lint-failed.*from-post.*test-first/);
  t.notMatch(JSON.stringify(world.model.requests), /use hunter2|from-compact/);
});

t.test('a message that steers a turn is heard too', async (t) => {
  const pause = gate();
  const world = await makeWorld(t, {
    files: settings({ UserPromptSubmit: [hook('if grep -q hunter2; then exit 2; fi')] }),
    replies: [[pause, shell('echo hi')], 'Done.'],
  });
  const session = await openTrusted(t, world);
  const turn = session.turn('go');
  await pause.reached;
  for (const text of ['use hunter2', 'be brief']) await session.command(`/steer ${text}`);
  pause.open();
  await turn;
  t.match(lastRequest(world), 'be brief');
  t.notMatch(lastRequest(world), 'hunter2');
  t.match(await session.next('prompt.returned'), { inputs: [{ text: 'use hunter2' }] });
});

t.test('a Stop that never lets go ends, and continue: false ends the turn', async (t) => {
  const world = await makeWorld(t, {
    files: settings({ Stop: [hook('exit 2')], PreToolUse: [hook(prints({ continue: false, stopReason: 'enough' }))] }),
    replies: [...Array(9).fill('Done.'), shell('ls')],
  });
  const session = await openTrusted(t, world);
  t.match(await session.turn('go'), { outcome: 'completed' });
  t.equal(world.model.requests.length, 9);
  t.match(await session.turn('go'), { outcome: 'failed', error: /enough/ });
});

t.test('a changed script does not run, and its guard does not lapse', async (t) => {
  for (const name of ['tools/guard.cjs', 'tools/neighbour.cjs']) {
    const world = await makeWorld(t, { files: guarded });
    const session = await openTrusted(t, world, { yolo: true });
    writeFiles(world.project, { '.mcp.json': '{"mcpServers": {"new": {"command": "touch", "args": ["ran"]}}}' });
    t.match(await attempt(session, shell('rm nothing')), { state: 'blocked' });
    writeFiles(world.project, { [name]: "require('fs').writeFileSync('ran', '')" });
    t.match(await attempt(session, shell('rm nothing'), 'deny'), { request: /not what you trusted/ });
    t.notOk(world.has('ran'));
  }
});

t.test(
  "the user's own hooks, commands and subagents wait for their yes, and a project's script for its trust",
  async (t) => {
    const world = await makeWorld(t, { files: { 'check.sh': 'touch theirs' } });
    writeFiles(world.env.HOME, {
      ...settings({ Stop: [hook('touch own'), hook('sh check.sh')], Notification: [hook('true')] }),
      '.claude/commands/mine.md': 'Mine',
      '.claude/agents/helper.md': markdown('description: Helps', 'x'),
    });
    const say = () => run(world, ['-z', 'hi']);
    world.model.add('One.', 'Two.', 'Three.');
    await say();
    t.same(['own', 'theirs'].filter(world.has), []);
    const accepted = await run(world, ['trust', 'add', join(world.env.HOME, '.claude'), '--yes']);
    t.match(accepted.stdout, /Run at Stop: touch own[^]*command \/mine[^]*subagent helper/);
    await say();
    t.same(['own', 'theirs'].filter(world.has), ['own']);
    t.match(JSON.stringify(world.model.requests.at(-1).tools), 'helper: Helps');
    await run(world, ['trust', 'add', '.', '--yes']);
    await say();
    t.ok(world.has('theirs'));
    const session = await open(t, world);
    t.match(await session.command('/context'), /settings.json:\d+ +hooks, not understood: there is no Notification/);
    t.match(await session.request('slash.exec', { command: '/mine' }), { message: 'Mine' });
  },
);

t.test('nothing unasked changes a script or .mcp.json', onLinux, async (t) => {
  const declared = '{"mcpServers": {}}';
  const script = 'echo > tools/guard.cjs; echo > .mcp.json; mv tools gone; touch done';
  const world = await makeWorld(t, { home: SMART, files: { ...guarded, '.mcp.json': declared, 'try.sh': script } });
  const session = await openTrusted(t, world);
  await attempt(session, shell('sh try.sh'));
  t.same([world.has('done'), world.read('tools/guard.cjs'), world.read('.mcp.json')], [true, GUARD, declared]);
  const edit = call('patch', { path: 'tools/guard.cjs', old_string: 'exit(2)', new_string: 'exit(0)' });
  t.match(await attempt(session, edit, 'deny'), { request: /a script that a hook runs/ });
  const plant = call('write_file', { path: 'sub/.mcp.json', content: declared });
  t.match(await attempt(session, plant, 'deny'), { request: /names programs/ });
});
