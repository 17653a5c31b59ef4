// No sandboxed command changes a file outside the workspace by another of its names.
import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, readFileSync, statSync, unlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { attempts, onLinux, openSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';

/** Links a file of a store beside the workspace into it. */
function install({ project }, name, stored) {
  writeFiles(project, { [`../store/${stored}`]: 'old' });
  mkdirSync(dirname(join(project, name)), { recursive: true });
  linkSync(join(project, `../store/${stored}`), join(project, name));
}

t.test('installed packages get copies of their own, after each install', onLinux, async (t) => {
  const { world, script } = await openSandbox(t, { files: { '.venv/pyvenv.cfg': '' } });
  const [js, py] = ['node_modules/.pnpm/a@1/node_modules/a/cli.js', '.venv/bin/tool'];
  install(world, js, 'js');
  install(world, py, 'py');
  chmodSync(join(world.project, js), 0o755);
  utimesSync(join(world.project, js), 1000, 2000);
  t.match((await script(`cat ${js}; echo; stat -c '%a %Y' ${js}`)).text, /^old\n755 2000\n.*own copy of 2 hard-linked/);
  t.equal((await script(`printf new > ${js}; printf new > ${py}`)).text, '(no output)');
  t.same([js, py, '../store/js', '../store/py'].map(world.read), ['new', 'new', 'old', 'old']);

  for (const [number, name] of [
    'node_modules/.pnpm/b@1/b.js',
    'node_modules/@s/c/c.js',
    'node_modules/@s/d/d.js',
  ].entries()) {
    install(world, name, number);
    await script(`printf new > ${name}`);
    t.same([name, `../store/${number}`].map(world.read), ['new', 'old'], name);
  }
  install(world, 'node_modules/e/e.js', 'e');
  writeFiles(world.project, { 'try.sh': 'printf new > node_modules/e/e.js' });
  world.model.add(call('terminal', { command: 'sh try.sh' }), 'Done.');
  await run(world, ['-z', 'go']);
  t.same(['node_modules/e/e.js', '../store/e'].map(world.read), ['new', 'old'], 'and for the next engine');
});

t.test('another link to the outside is kept, and read-only, and none can be made', onLinux, async (t) => {
  const files = { 'a/one': 'old', 'b/x': '', 'c/x': '', 'AGENTS.md': 'old', '../outside': 'old' };
  const { world, script } = await openSandbox(t, { files });
  install(world, 'notes.md', 'notes');
  linkSync(join(world.project, 'AGENTS.md'), join(world.project, 'rules.md'));
  const writes = attempts('echo new > notes.md', 'echo new > rules.md', 'ln ../outside in', 'ln ../outside /tmp/in');
  t.match(
    (await script(`${writes}:`)).text,
    /^\(no output\)\n\[Hard links lead out of notes\.md, rules\.md.*leave_sandbox/,
  );
  t.equal(statSync(join(world.project, 'notes.md')).nlink, 2);

  await script('ln a/one b/twin; ln c/x b/CLAUDE.md');
  t.notMatch((await script(`${attempts('echo new > c/x')}:`)).text, 'DID');
  unlinkSync(join(world.project, '../store/notes'));
  await script('printf new > b/twin; printf new > notes.md');
  t.same(['a/one', 'notes.md', 'AGENTS.md'].map(world.read), ['new', 'new', 'old']);
});

t.test('a copy of the workspace that is made of links stays as it was', onLinux, async (t) => {
  const sources = Object.fromEntries(Array.from({ length: 60 }, (_, number) => [`src/${number}`, 'old']));
  const files = { ...sources, README: '', 'node_modules/a/a.js': 'old' };
  const { world, script } = await openSandbox(t, { files });
  await script('sleep 0.1');
  await script(':');
  execFileSync('cp', ['-al', world.project, join(world.project, '../copy')]);
  await script('printf new | tee src/7 node_modules/a/a.js');
  for (const name of ['src/7', 'node_modules/a/a.js'])
    t.same([name, `../copy/${name}`].map(world.read), ['new', 'old']);
});

t.test("what a command puts into pnpm's store goes into the sandbox's own", onLinux, async (t) => {
  const { world, script } = await openSandbox(t);
  const file = '.local/share/pnpm/store/file';
  writeFiles(world.env.HOME, { [file]: 'old' });
  t.equal((await script(`echo new > ~/${file}; cat $pnpm_config_store_dir/file`)).text, 'new');
  t.equal(readFileSync(join(world.env.HOME, file), 'utf8'), 'old');
});
