import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { byTask, run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { onLinux } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const rulesIn = (text) => [...text.matchAll(/add (".*") to approvals\.allow/g)].map(([, rules]) => rules).join(', ');

t.test('a run that was held back prints its reply and exits 3, and the rules that it names suffice', async (t) => {
  const calls = () => [
    call('write_file', { path: 'notes [1].txt', content: 'x' }),
    call('write_file', { path: 'AGENTS.md', content: 'x' }),
    call('read_file', { path: '.env' }),
    shell(`touch "it's done" && mkdir made`),
  ];
  const world = await makeWorld(t, { files: { '.env': 'A=1\n' }, replies: [calls(), 'Refused.', calls(), 'Done.'] });
  const { code, stdout, stderr } = await run(world, ['-z', 'go']);
  t.same({ code, stdout }, { code: 3, stdout: 'Refused.\n' });
  t.match(stderr, /^(hermes-tui: Not run.* to approvals\.allow.*--yolo\.\n){4}$/);

  writeFiles(world.hermesHome, { 'config.yaml': `approvals: {allow: [${rulesIn(stderr)}]}` });
  t.same(await run(world, ['-z', 'go']), { code: 0, stdout: 'Done.\n', stderr: '' });
  t.ok(world.has("it's done") && world.has('AGENTS.md') && world.has('notes [1].txt'));
});

t.test("a subagent's call, a question and an ask rule count; a deny rule does not", async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals: {deny: [touch denied], ask: [ls]}' },
    replies: [
      ...byTask({ parent: [call('delegate_task', { goal: 'child' }), 'ok'], child: [shell('touch a'), 'no'] }),
      ...[call('clarify', { question: 'Which?' }), shell('ls'), shell('touch denied')].flatMap((each) => [each, 'ok']),
    ],
  });
  const { code, stdout } = await run(world, ['-z', 'go', '--json']);
  t.equal(code, 3);
  t.match(stdout, /"held_back":\[\{"kind":"call","subject":"touch a"/);
  t.match(await run(world, ['-z', 'go']), { code: 3, stderr: /Not answered.*Which\?/ });
  t.match(await run(world, ['-z', 'go']), { code: 3, stderr: /The rule ls .* asks about this/ });
  t.same(await run(world, ['-z', 'go']), { code: 0, stdout: 'ok\n', stderr: '' });
});

t.test('a cron run that was held back is blocked and announced, even if the model keeps silent', async (t) => {
  const world = await makeWorld(t, { replies: [shell('touch backup.done'), '[SILENT]'] });
  await run(world, ['cron', 'add', '1h', 'Back up', '--name', 'backup', '--deliver', 'local']);
  t.match(await run(world, ['cron', 'run', 'backup']), { code: 3, stderr: /blocked.*"exact\(touch backup\.done\)"/ });
  t.match((await run(world, ['cron', 'list'])).stdout, /blocked/);
  const { news } = JSON.parse(readFileSync(join(world.hermesHome, 'tui/cron/jobs.json'), 'utf8'));
  t.match(news, [{ level: 'warning', text: /was blocked/ }]);
});

t.test('a card whose request nobody comes for goes on, and ends blocked', async (t) => {
  const world = await makeRepositoryWorld(t, { replies: [shell('touch made'), 'All done.'] });
  writeFiles(world.hermesHome, { 'config.yaml': 'approvals: {timeout: 0.2}' });
  await run(world, ['kanban', 'create', 'Make']);
  t.match(await run(world, ['kanban', 'dispatch']), { code: 2, stdout: /is blocked: Not run.*"exact\(touch made\)"/ });
});

t.test('in smart mode too, the rules that are named suffice', onLinux, async (t) => {
  const hidden = () => call('terminal', { command: 'sh copy.sh', unhide: ['.env'] });
  const folder = () => call('terminal', { command: 'sh aws.sh', unhide: ['~/.aws'] });
  const unheld = () => [shell('touch made'), call('write_file', { path: 'written', content: 'x' })];
  for (const { calls, more, made } of [
    { calls: hidden, more: '', made: 'copied' },
    { calls: folder, more: '', made: 'config' },
    { calls: unheld, more: 'checkpoints: {enabled: false}', made: 'written' },
  ]) {
    const settings = (rules) => ({ 'config.yaml': `approvals: {mode: smart, allow: [${rules}]}\n${more}` });
    const files = { '.env': 'A=1\n', 'copy.sh': 'cp .env copied', 'aws.sh': 'cp ~/.aws/config .' };
    const world = await makeWorld(t, { files, home: settings(''), replies: [calls(), 'Refused.', calls(), 'Done.'] });
    writeFiles(world.env.HOME, { '.aws/config': '[default]\n' });
    const { code, stderr } = await run(world, ['-z', 'go']);
    t.equal(code, 3);
    writeFiles(world.hermesHome, settings(rulesIn(stderr)));
    t.match(await run(world, ['-z', 'go']), { code: 0 }, stderr);
    t.ok(world.has(made));
  }
});

t.test('--yolo is not offered where it would not help', async (t) => {
  const home = { 'config.yaml': 'approvals: {deny: ["read(*.pem)"]}' };
  const world = await makeWorld(t, { home, files: { 'a.pem': 'word' }, replies: [shell('grep -r word .'), 'No.'] });
  t.match(await run(world, ['-z', 'go']), { code: 3, stderr: /guards a\.pem, which this may print from\.\n$/ });
});

t.test('a rule is named also for what cannot be judged in parts, and allows nothing else', async (t) => {
  const commands = ['echo $SECRET', 'p=$(echo touch)\n$p  "two  spaces"'];
  const calls = () => commands.map(shell);
  const replies = [calls(), 'Refused.', calls(), 'Done.', shell('echo $SECRET; touch more'), 'Refused.'];
  const world = await makeWorld(t, { env: { SECRET: 'word' }, replies });
  const { stderr } = await run(world, ['-z', 'go']);
  t.match(stderr, /^(hermes-tui: Not run.* add "verbatim\(.*--yolo\.\n){2}$/);
  const settings = { 'config.yaml': `approvals: {allow: [${rulesIn(stderr)}]}` };
  writeFiles(world.hermesHome, settings);
  t.match(await run(world, ['-z', 'go']), { code: 0 });
  t.equal(world.model.results()[0].text, 'word');
  t.ok(world.has('two  spaces'));
  t.match(await run(world, ['-z', 'go']), { code: 3 });
});
