import t from 'tap';
import { call, gate } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });
const GO = { args: ['-q', 'go'] };

t.test('a request after a shell call shows everywhere; Ctrl+C cancels it, y runs it, n denies it', async (t) => {
  const replies = [run('touch warm'), run('rm victim'), run('rm victim'), run('rm victim'), 'Gone.'];
  const world = await makeWorld(t, { files: { victim: '' }, replies });
  const app = await launch(t, world, GO);
  await app.approve('$ touch warm');
  await app.sees('$ rm victim', world.project, '1 of 1', / left/);
  t.match([app.statusBar, app.title], ['approval pending', 'approval pending']);
  app.press('Ctrl+C');
  await app.sees('rm victim · cancelled');
  await app.idle();
  t.notMatch(app.title, 'approval pending');

  await app.ask('again');
  await app.deny('$ rm victim');
  await app.sees('rm victim · denied');
  t.ok(world.has('victim'));
  t.match(world.model.results(3), [{ isError: true }]);
  await app.approve('$ rm victim');
  await app.sees('Gone.');
  t.notOk(world.has('victim'));
});

t.test('a sentence typed or pasted across the opening answers nothing', async (t) => {
  const opening = gate();
  const world = await makeWorld(t, { files: { victim: '' }, replies: [[opening, run('rm victim')]] });
  const app = await launch(t, world, GO);
  app.type('say 1 ');
  await app.hasDraft('say 1');
  opening.open();
  await app.sees('$ rm victim', 'Tab to answer');
  app.type('y a s 2 y\r');
  await app.sees(/› say 1 y a s 2 y.*\n.*queued/, DIALOG_HAS_FOCUS);
  app.paste('y\ny');
  await app.hasDraft('y\ny');
  t.match(app.statusBar, 'approval pending');
  t.ok(world.has('victim'));
});

t.test('the second request needs an answer of its own', async (t) => {
  const world = await makeWorld(t, { replies: [[run('touch A'), run('touch B')], 'Done.'] });
  const app = await launch(t, world, GO);
  await app.sees('$ touch A', DIALOG_HAS_FOCUS);
  app.type('yy');
  await app.hasDraft('yy');
  app.press('Tab');
  await app.approve('$ touch A');
  await app.sees('$ touch B', 'Tab to answer');
  app.press('Tab');
  await app.deny('$ touch B');
  await app.sees('Done.');
  t.same([world.has('A'), world.has('B')], [true, false]);
});

t.test("the request of a subagent's subagent shows in the top view, under its name", async (t) => {
  const delegate = (goal) => call('delegate_task', { goal, role: 'orchestrator' });
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'delegation: {max_spawn_depth: 2}' },
    replies: [delegate('outer'), delegate('inner'), run('touch marker'), 'Inner.', 'Outer.', 'All done.'],
  });
  const app = await launch(t, world, GO);
  await app.approve(/"outer".*"inner"[^]*\$ touch marker/);
  await app.sees('All done.');
  t.ok(world.has('marker'));
});

t.test('an unanswered request expires, which is not a denial', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals:\n  timeout: 1\n' },
    replies: [run('touch A'), 'Left undone.'],
  });
  const app = await launch(t, world, GO);
  await app.sees('touch A · expired');
  await app.idle();
  t.notMatch(app.text, /denied|Run this command/);
  t.notOk(world.has('A'));
});

for (const [cols, rows] of [
  [80, 24],
  [40, 10],
]) {
  t.test(`every line of a long command can be read at ${cols}x${rows}`, async (t) => {
    const lines = Array.from({ length: 117 }, (_, n) => `line-${n}.`);
    const world = await makeWorld(t, { replies: [run(["cat <<'EOF'", ...lines, 'EOF', 'touch TAILMARK'].join('\n'))] });
    const app = await launch(t, world, { ...GO, cols, rows });
    await app.sees(DIALOG_HAS_FOCUS, /↓ \d+ more/);
    const pages = [app.text];
    app.onFrame(() => pages.push(app.text));
    for (let below; (below = /↓ \d+ more/.exec(app.text)); await app.seesNo(below[0])) app.press('PgDn');
    const wanted = [...lines, '120 • touch TAILMARK', 'Hermes · terminal'];
    t.same(
      wanted.filter((line) => !pages.some((page) => page.includes(line))),
      [],
    );
    t.same(
      pages.filter((page) => !/y allow[^]*\n {2}› [^]*approval pending/.test(page)),
      [],
      'keys, composer and status stay',
    );
  });
}

t.test('--yolo asks nothing, and says so', async (t) => {
  const world = await makeWorld(t, {
    replies: [run('echo live; until [ -e go ]; do sleep 0.05; done; exit 3'), 'Done.'],
  });
  const app = await launch(t, world, { args: ['--yolo', ...GO.args] });
  await app.sees('│ live', /\$ echo live.* running/);
  t.match(app.statusBar, '--yolo');
  writeFiles(world.project, { go: '' });
  await app.sees('Done.', 'exit 3');
});

t.test('a patch is reviewed: a file is left out, another edited, and the rest of the reply denied', async (t) => {
  const added = ['a.txt', 'b.txt', '../c.txt'].map((path) => `*** Add File: ${path}\n+theirs`);
  const patch = ['*** Begin Patch', ...added, '*** End Patch'].join('\n');
  const world = await makeWorld(t, {
    files: { 'editor.sh': 'case "$1" in */b.txt) printf "mine\\tend" >> "$1";; esac' },
    env: { EDITOR: 'sh editor.sh' },
    replies: [['Here is why.', call('patch', { mode: 'patch', patch }), run('touch d'), run('touch e')], 'Done.'],
  });
  const app = await launch(t, world, { ...GO, cols: 80, rows: 24 });
  await app.sees(DIALOG_HAS_FOCUS, '3 files', '1 of 3', 'Here is why.', /! Changes .*c\.txt, outside the workspace/);
  t.notMatch(app.text, 'Changes the file');
  app.press('Right', 'Right', 'Space', 'Left');
  await app.sees('y apply 2');
  app.press('e');
  await app.sees('Make your own edit? 2 files', /\+ mine +end/, DIALOG_HAS_FOCUS);
  t.notMatch(app.text, 'outside the workspace');
  t.notOk(world.has('b.txt'));
  await app.approve();
  await app.sees('$ touch d', '2 of 3', DIALOG_HAS_FOCUS);
  app.press('D');
  await app.sees('Deny this call and the next');
  app.type('not those');
  await app.sees('› not those');
  app.press('Enter');
  await app.sees('Done.');
  t.same([world.read('b.txt'), ['a.txt', '../c.txt', 'd', 'e'].filter(world.has)], ['theirs\nmine\tend', ['a.txt']]);
  t.match(world.model.results(2), [{ text: 'user edited your text' }, { text: 'not those' }, { text: 'not those' }]);
});
