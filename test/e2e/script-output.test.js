// What a script can put into -z, and get out of it.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { png } from '../support/images.js';
import { call, fail, gate, say, think } from '../support/model-server.js';
import { byTask, run, spoken, start } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const lastSaid = ({ model }) => spoken(model.requests.at(-1)).at(-1);
const SCHEMA = JSON.stringify({
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: { id: { type: 'integer' }, day: { type: 'string', format: 'date' } },
  required: ['id'],
  additionalProperties: false,
});

t.test('--json-schema prints one value that fits, after having a wrong one mended', async (t) => {
  const good = 'Here:\n```json\n{\n  "id": 12345678901234567890\n}\n```';
  const world = await makeWorld(t, {
    files: { 's.json': `\ufeff${SCHEMA}` },
    replies: ['Sure!', '{"day": "soon", "x": 1}', good],
  });
  t.same(await run(world, ['-z', 'go', '--json-schema', 's.json']), {
    code: 0,
    stdout: '{"id":12345678901234567890}\n',
    stderr: '',
  });
  t.match(spoken(world.model.requests[0])[0], SCHEMA);
  t.match(lastSaid(world), /required property 'id'.*additional properties \("x"\).*\/day must match format "date"/);
});

t.test('an answer that never fits, or a bad schema, leaves standard output empty', async (t) => {
  const tuple = '{"prefixItems": [{"type": "string"}]}';
  const files = {
    's.json': tuple,
    'typo.json': '{"type": "strng"}',
    'ref.json': '{"$ref": "other.json"}',
    'cut.json': '{',
    'wrapped.json': '{"name": "x", "description": "y", "schema": {"type": "object"}}',
    'sample.json': '{"name": "x", "age": 3}',
  };
  const world = await makeWorld(t, { files, replies: Array(4).fill('[1]') });
  for (const name of ['typo.json', 'ref.json', 'cut.json', 'wrapped.json', 'sample.json', 'none.json'])
    t.match(await run(world, ['-z', 'go', '--json-schema', name]), {
      code: 2,
      stdout: /^$/,
      stderr: `${name} is none`,
    });
  t.equal(world.model.requests.length, 0);
  t.match(await run(world, ['-z', 'go', '--json-schema', 's.json']), {
    code: 2,
    stdout: /^$/,
    stderr: /does not fit the schema: \/0 must be string/,
  });
  t.equal(world.model.requests.length, 4);
});

t.test('schemas and answers as they are really written', async (t) => {
  const world = await makeWorld(t);
  const answered = (schema, ...replies) => {
    writeFiles(world.project, { 's.json': JSON.stringify(schema) });
    world.model.add(...replies);
    return run(world, ['-z', 'go', '--json-schema', 's.json']);
  };
  const words = { items: { $ref: '#/$defs/word' }, $defs: { word: { type: 'string', pattern: '^[a-z\\_]+$' } } };
  t.same(await answered(words, '["A"]', '```json\r\n["a_b"]\r\n```'), { code: 0, stdout: '["a_b"]\n', stderr: '' });
  t.match(await answered({ type: 'null', requierd: [] }, 'null'), { code: 0, stdout: 'null\n', stderr: /requierd/ });
  t.match(await answered({ items: [{}] }), {
    code: 2,
    stderr: /none: \/items must be object,boolean in draft 2020-12;/,
  });
});

t.test('--result-json says what this run did, and combines with a schema', async (t) => {
  const calls = [
    call('write_file', { path: 'new.txt', content: 'x' }),
    shell('rm old.txt'),
    shell('touch no'),
    shell('mkdir asks'),
  ];
  const world = await makeWorld(t, {
    files: { 's.json': SCHEMA, 'old.txt': 'x' },
    replies: [calls, '{"id": 1}', 'Nothing.', shell('touch late'), 'ok'],
  });
  const rules = ['--allow', 'write(*.txt)', '--allow', 'rm *', '--deny', 'touch *'];
  const first = await run(world, ['do the work', '--result-json', '--json-schema', 's.json', ...rules]);
  const { usage, cost_usd, session_id, held_back, ...result } = JSON.parse(first.stdout);
  t.same(result, {
    version: 1,
    outcome: 'held_back',
    exit_code: 3,
    error: null,
    changed_files: ['new.txt', 'old.txt'],
    denied_calls: [
      { tool: 'terminal', summary: 'touch no', state: 'blocked' },
      { tool: 'terminal', summary: 'mkdir asks', state: 'unattended' },
    ],
    answer: '{"id": 1}',
    value: { id: 1 },
  });
  t.match([first.code, usage.requests, held_back], [3, 2, [{ subject: 'mkdir asks' }]]);
  t.ok(cost_usd > 0 && usage.output_tokens > 0);

  const again = async (...more) =>
    JSON.parse((await run(world, ['-r', session_id, '-z', 'go', '--result-json', ...more])).stdout);
  const second = await again();
  t.same([second.outcome, second.usage.requests, second.changed_files, second.denied_calls], ['completed', 1, [], []]);
  t.equal((await again('--yolo', '--set', 'checkpoints.enabled=false')).changed_files, null);
});

t.test('--result-json also comes after a failure, a bad start and a signal', async (t) => {
  const held = gate();
  const world = await makeWorld(t, { replies: [fail(400, 'No.'), shell('touch made'), [say('Wait'), held]] });
  const resultOf = async (...args) => JSON.parse((await run(world, ['--result-json', ...args])).stdout);
  t.match(await resultOf('-z', 'go'), { outcome: 'failed', exit_code: 2, error: /No\./, session_id: String });
  t.match(await resultOf('-z', 'go', '--deny', 'x(y)'), { outcome: 'failed', error: /--deny/, session_id: null });
  t.match(await resultOf('-z', 'go', '-p', 'none'), { outcome: 'failed', error: /no profile/ });
  t.match(await resultOf('-z', ''), { outcome: 'failed', error: /empty/, usage: null });
  const child = start(world, ['-z', 'go', '--yolo', '--result-json']);
  await held.reached;
  child.kill('SIGTERM');
  const { code, stdout } = await child.done;
  t.match([code, JSON.parse(stdout)], [143, { outcome: 'interrupted', exit_code: 143, changed_files: ['made'] }]);
});

t.test('commands, skills and @file work in the prompt, and never in piped input', async (t) => {
  const world = await makeWorld(t, {
    files: { 'a.txt': 'from a', 'b.txt': 'from b', '.claude/commands/ship.md': 'Ship $ARGUMENTS now.' },
    home: {
      'skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies\n---\nSweep well.',
      'config.yaml': 'quick_commands: {hi: {type: exec, command: echo hello}, bad: {type: exec, command: exit 4}}',
    },
    replies: Array(7).fill('ok'),
  });
  await run(world, ['trust', 'add', '--yes']);
  const sent = async (args, stdin) => {
    t.match(await run(world, args, { stdin }), { code: 0, stdout: 'ok\n' }, args.join(' '));
    return spoken(world.model.requests.at(-1)).join('\n');
  };
  const skill = await sent(['-z', '/tidy @a.txt, please'], 'see @b.txt');
  t.match(skill, /Sweep well[^]*see @b.txt[^]*from a/);
  t.notMatch(skill, 'from b');
  t.match(await sent(['-z', '/ship it']), 'Ship it now.');
  t.match(await sent(['-z', 'Read @a.txt for @nobody']), /for @nobody[^]*from a/);
  t.notMatch(await sent(['-z', ''], '/hi @a.txt'), /from a|hello/);
  for (const text of ['/usr/bin/x fails', '/tmp is full', ' /health is down']) t.match(await sent(['-z', text]), text);

  t.same(await run(world, ['-z', '/hi']), { code: 0, stdout: 'hello\n', stderr: '' });
  t.match(await run(world, ['-c', '-z', '/usage']), { code: 0, stdout: /Model calls +1/ });
  const refused = {
    '/bad': /Exit code 4/,
    '/tdiy': /\/tidy.*with a space/,
    '/goal win': /end with this run/,
    '/bg x': /end with this run/,
    '/quit': /./,
  };
  for (const [line, stderr] of Object.entries(refused))
    t.match(await run(world, ['-z', line]), { code: 2, stdout: /^$/, stderr }, line);
  t.equal(world.model.requests.length, 7);
});

t.test('an ATIF trajectory has the calls, usage, subagents, compaction and images, and no secret', async (t) => {
  const secret = 'sk-ant-api03-Zx81kQpLm29vTr74bNcY05hWdE63sGaUoJ';
  const long = 'Done. '.repeat(4000);
  const replies = byTask({
    parent: [[think('Hm.'), call('read_file', { path: 'a.png' }), call('delegate_task', { goal: 'child' })], long],
    child: [call('read_file', { path: 'a.txt' }), 'It says one.'],
  });
  const world = await makeWorld(t, {
    files: { 'a.png': png(), 'a.txt': 'one' },
    replies: [...replies, long, 'The summary.'],
  });
  await run(world, ['-z', `Look, with ${secret}`, '--image', 'a.png']);
  await run(world, ['-c', '-z', 'Go on']);
  t.match(await run(world, ['-c', '-z', '/compress']), { code: 0 });
  t.match(await run(world, ['sessions', 'export', 'latest', '--format', 'atif', '-o', 'run.json']), {
    code: 0,
    stderr: /^$/,
  });

  t.notMatch(world.read('run.json'), secret);
  const { steps, subagent_trajectories, final_metrics } = JSON.parse(world.read('run.json'));
  t.same(
    steps.map(({ step_id }) => step_id),
    steps.map((_, index) => index + 1),
  );
  t.same(readFileSync(join(world.project, steps[0].message[1].source.path)), png());
  const { tool_calls, observation, reasoning_content, metrics } = steps.find(({ source }) => source === 'agent');
  t.match(
    [reasoning_content, tool_calls],
    ['Hm.', [{ function_name: 'read_file', arguments: { path: 'a.png' } }, { function_name: 'delegate_task' }]],
  );
  t.same(
    observation.results.map((each) => each.source_call_id),
    tool_calls.map((each) => each.tool_call_id),
  );
  t.match(observation.results, [
    { content: [{ type: 'text' }, { type: 'image' }] },
    { subagent_trajectory_ref: [{ trajectory_id: subagent_trajectories[0].trajectory_id }] },
  ]);
  t.match(subagent_trajectories[0].steps, [
    { message: 'child' },
    { tool_calls: [{ function_name: 'read_file' }] },
    { message: 'It says one.' },
  ]);
  t.match(steps.at(-1), {
    source: 'system',
    observation: { results: [{ content: /The summary/ }] },
    extra: { context_management: { type: 'compaction' } },
  });
  t.ok(
    metrics.prompt_tokens > 0 &&
      final_metrics.total_cost_usd > steps.reduce((sum, step) => sum + (step.metrics?.cost_usd ?? 0), 0),
  );
  const printed = await run(world, ['sessions', 'export', 'latest', '--format', 'atif']);
  t.match(JSON.parse(printed.stdout).steps[0].message, '[image/png left out]');

  const python = process.env.HARBOR_PYTHON;
  t.test(
    "Harbor's own validator accepts it",
    { skip: !python && 'HARBOR_PYTHON names no Python with harbor' },
    async (t) => {
      const validator = ['-m', 'harbor.utils.trajectory_validator', join(world.project, 'run.json')];
      t.match(spawnSync(python, validator, { encoding: 'utf8' }), { status: 0, stdout: /is valid/ });
    },
  );
});
