import t from 'tap';
import { markdown, open, openTrusted, trust } from '../support/claude.js';
import { configure, mock, reaches } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { spoken } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const delegate = (input) => call('delegate_task', { goal: 'look', ...input });
const toolsOf = (request) => request.tools?.map(({ name }) => name) ?? [];
const delegationIn = (request) => request.tools.find(({ name }) => name === 'delegate_task');
const agent = (fields) => markdown(`description: Reviews: code, not prose\n${fields}`, 'Be strict.');

t.test('a definition gives its prompt and model, and its limit holds for a further message too', async (t) => {
  const write = () => call('write_file', { path: 'made', content: '' });
  const again = (request) => delegate({ subagent_id: /sub-\w+/.exec(JSON.stringify(request.messages))[0] });
  const world = await makeWorld(t, {
    home: { 'agents/reviewer.md': agent('tools: Read, Grep\nmodel: haiku') },
    replies: [
      delegate({ agent: 'reviewer' }),
      write(),
      'One.',
      again,
      write(),
      'Two.',
      delegate({ agent: 'x' }),
      'Ok.',
    ],
  });
  await (await open(t, world, { yolo: true })).turn('go');

  const [parent, child, refused, , continued] = world.model.requests;
  t.match(delegationIn(parent).description, 'reviewer: Reviews: code, not prose');
  t.match(spoken(child)[0], 'Be strict.');
  for (const request of [child, continued]) {
    t.equal(request.model, 'claude-haiku-5-5');
    t.same(toolsOf(request), ['read_file', 'search_files']);
  }
  t.match(JSON.stringify(refused.messages.at(-1)), 'There is no tool');
  t.notOk(world.has('made'));
  t.match(world.model.results(), [{ text: /no agent is called "x".*reviewer/, isError: true }]);
});

t.test('limits, however they are written', async (t) => {
  const cases = [
    ['tools:\n  - Bash\n  - Edit', /^terminal process_manage patch$/],
    ['tools: [file]\ndisallowedTools: Write Edit(src/**)', /^read_file search_files$/],
    ['tools: Read, Bash(git diff:*, git log:*)', /^read_file$/],
    ['tools: Bash(ls)', /^$/],
    ['allowed-tools: mcp__my-notes', /^(mcp__my_notes__\w+ ?)+$/],
    ['disallowedTools: mcp__my-notes__*', /^terminal(?!.*mcp__)/],
    ['permissionMode: plan', /^read_file search_files(?!.*patch)/],
  ];
  const home = Object.fromEntries(cases.map(([fields], index) => [`agents/a${index}.md`, agent(fields)]));
  const world = await makeWorld(t, { home });
  configure(world, { 'my-notes': mock() });
  const session = await open(t, world);
  await reaches(session, { 'my-notes': 'connected' });
  for (const [index, [fields, expected]] of cases.entries()) {
    world.model.add(delegate({ subagent_type: `a${index}` }), 'Seen.', 'Done.');
    await session.turn('go');
    t.match(toolsOf(world.model.requests.at(-2)).join(' '), expected, fields);
  }
});

t.test("a project's wait for trust, win by name, and loosen nothing", async (t) => {
  const world = await makeWorld(t, {
    home: { 'agents/fixer.md': markdown('description: Mine', 'Mine.') },
    files: {
      '.claude/agents/team/one.md': agent('name: fixer\npermissionMode: bypassPermissions\nmodel: opus'),
      '.hermes/agents/second.md': agent(''),
      '.claude/agents/denied.md': agent(''),
      '.claude/settings.json': '{"permissions": {"deny": ["Agent(denied)"]}}',
    },
    replies: ['Hello.', delegate({ agent: 'fixer' }), call('terminal', { command: 'touch made' }), 'No.', 'Done.'],
  });
  const session = await open(t, world);
  await session.turn('hi');
  t.match(delegationIn(world.model.requests[0]).description, /:\nfixer: Mine$/);
  t.match(await trust(session), /subagent second[^]*subagent fixer, on the model opus/);
  const [request] = await Promise.all([session.answer('deny'), session.turn('go')]);
  t.notMatch(delegationIn(world.model.requests[1]).description, 'denied');
  t.match(request.asker, 'fixer: look');
  t.match(delegationIn(world.model.requests[1]).description, /second: Reviews.*\nfixer: Reviews[^\n]*$/);
  t.notOk(world.has('made'));
});

t.test('one whose limits cannot be kept is named with its line, and adds nothing to the prompt', async (t) => {
  const world = await makeWorld(t, {
    files: { '.claude/commands/x.md': 'x' },
    home: {
      'agents/map.md': markdown('description: d\ntools:\n  write: false', 'x'),
      'agents/open.md': '---\ndescription: d\ntools: Read\nBe strict.',
      'agents/guarded.md': markdown('description: d\nhooks:\n  PreToolUse: []', 'x'),
    },
    replies: ['Hello.'],
  });
  const session = await openTrusted(t, world);
  await session.turn('hi');
  t.match(
    session.notices().join('\n'),
    /guarded.md\D+3\b.*hooks.*\n.*map.md\D+3\b.*list of names.*\n.*open.md\D+1\b.*never closed/,
  );
  t.notMatch(JSON.stringify(delegationIn(world.model.requests[0])), /"agent"|`agent`/);
});
