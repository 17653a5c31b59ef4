import t from 'tap';
import { parseArguments, readArguments } from '#lib/engine/agent/toolbox/arguments.js';
import { delegateTask } from '#lib/engine/features/subagents/tool.js';
import { BUILT_IN_TOOLS } from '#lib/engine/tools/index.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { resultsSentTo } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const builtIn = (name) => BUILT_IN_TOOLS.find((tool) => tool.name === name);
const read = (name, given) => readArguments(builtIn(name), given);

t.test("other agents' names and units become ours", async (t) => {
  const cases = [
    ['terminal', { cmd: 'ls', cwd: 'a', run_in_background: true }, { command: 'ls', workdir: 'a', background: true }],
    ['terminal', { timeout_ms: 1500 }, { timeout: 1.5 }],
    ['terminal', { timeout: '120000' }, { timeout: 120 }],
    ['terminal', { timeout: 7200 }, { timeout: 7200 }],
    ['terminal', { command: ['A=1', "it's; $x", ''] }, { command: `'A=1' 'it'\\''s; $x' ''` }],
    ['process_manage', { bash_id: 'p1', timeoutMs: 2000 }, { session_id: 'p1', timeout: 2 }],
    ['read_file', { end_line: '12', filePath: 'a', start_line: '10' }, { path: 'a', offset: 10, limit: 3 }],
    ['read_file', { view_range: [5, -1] }, { offset: 5 }],
    ['read_file', { pages: '2-3' }, { offset: 2, limit: 2 }],
    [
      'patch',
      { oldString: 'a', new_str: '', replaceAll: true },
      { old_string: 'a', new_string: '', replace_all: true },
    ],
    ['search_files', { '-i': true, query: 'a(', literal: 'true', '-A': 2 }, { pattern: '(?i)a\\(', context: 2 }],
    ['search_files', { pattern: 'a', include: ['*.a', '*.b'] }, { pattern: 'a', file_glob: '{*.a,*.b}' }],
    ['search_files', { glob: '*.a' }, { pattern: '*', target: 'files', file_glob: '*.a' }],
  ];
  for (const [name, given, input] of cases) t.strictSame(read(name, given), { input, note: undefined });
});

t.test('what cannot be taken is named', async (t) => {
  t.match(read('terminal', { workdir: 'a', cwd: 'b' }), { input: { workdir: 'a' }, note: /cwd was ignored/ });
  t.match(read('read_file', { start_line: 9, end_line: 2 }).note, /Ignored arguments: end_line\./);
  t.match(read('clarify', { questions: [{ question: 'a', header: 'b' }] }).note, /arguments: questions\.header\./);
  t.match(read('read_file', JSON.parse('{"constructor":1,"__proto__":2}')).note, /constructor, __proto__/);
});

t.test('an external tool gets its own spelling, and keeps what it may know', async (t) => {
  const tool = (more) => ({
    name: 'x',
    isExternal: true,
    jsonSchema: { properties: { path: {}, dryRun: {} }, ...more },
  });
  const given = { file_path: 'a', dry_run: true, force: true };
  const { input, note } = readArguments(tool(), given);
  t.strictSame(input, { path: 'a', dryRun: true, force: true });
  t.match(note, /maybe ignored: force\./);
  t.strictSame(readArguments(tool({ additionalProperties: true }), given), { input: given });
});

t.test('a list in a string reaches a tool whose schema is strict', async (t) => {
  const { data } = parseArguments(delegateTask({ definitions: [] }), { tasks: '[{"goal":"a"}]' });
  t.match(data, { tasks: [{ goal: 'a' }] });
});

t.test('policy judges what an alias means, and the model hears of the rest', async (t) => {
  const replies = [
    call('read_file', { file_path: 'kept.txt' }),
    call('terminal', { cmd: 'ls', cwd: 'sub', colour: 'red' }),
    call('todo_list', { todos: [{ content: 'a', status: 'pending', activeForm: 'b' }] }),
    call('write_file', { path: 'a', body: 'x' }),
    'Done.',
  ];
  const home = { 'config.yaml': 'approvals:\n  deny: ["read(kept.txt)"]\n' };
  const world = await makeWorld(t, { replies, home, files: { 'kept.txt': 'no', 'sub/inner.txt': '' } });
  await (await openSession(t, world, { yolo: true })).turn('go');
  t.match(resultsSentTo(world), [
    /policy forbids/,
    /inner\.txt\s+\[Ignored arguments: colour\. This tool takes command, /,
    /Ignored arguments: todos\.activeForm\./,
    /Nothing ran[^]*Ignored arguments: body\. This tool takes path, content\./,
  ]);
});
