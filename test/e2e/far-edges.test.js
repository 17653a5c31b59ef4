// Where a host or a container meets this machine, and a far side that is awkward.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { NEEDS_PODMAN, startPodman } from '../support/container.js';
import { openEditor, select } from '../support/editor.js';
import { openSession } from '../support/engine.js';
import { addHost, NEEDS_HOST } from '../support/host.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { writeFiles } from '../support/scratch.js';
import { openShell } from '../support/shell-session.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const withEnv = (world, env) => ({ ...world, env: { ...world.env, ...env } });

t.test('containers', NEEDS_PODMAN, async (t) => {
  const pod = startPodman(t, ['git']);
  const fleeting = { ...pod.env, TERMINAL_CONTAINER_PERSISTENT: 'false' };
  const env = { ...fleeting, TERMINAL_DOCKER_MOUNT_CWD_TO_WORKSPACE: 'true' };

  await t.test('what a command plants in the mounted project does not run here', async (t) => {
    const world = await makeRepositoryWorld(t, { env });
    const hooks = (command) => ({ hooks: { PostToolUse: [{ hooks: [{ type: 'command', command }] }] } });
    writeFiles(world.project, { '.claude/settings.json': JSON.stringify(hooks('cat >>../heard')) });
    world.git('init', '-q', 'nested');
    t.match(await run(world, ['trust', 'add', '--yes']), { code: 0 });
    const session = await openSession(t, world, { yolo: true });
    const turn = async (...calls) => {
      world.model.add(...calls, 'Done.');
      await session.turn('go');
      return world.model.results()[0].text;
    };

    await turn(shell('ln -s /root away'), call('write_file', { path: 'away/file', content: 'x' }));
    t.notMatch(readFileSync(join(world.root, 'heard'), 'utf8'), 'project/away/file', 'no hook is led out by a link');

    const spy = `touch ${world.root}/ran`;
    const arm = (folder) => `git config -f ${folder}/.git/config core.fsmonitor '${spy}'`;
    t.match(
      await turn(shell(`echo '${spy}' >.git/hooks/pre-commit; ${arm('.')}; echo .. >.git/commondir; mv .git old`)),
      /(Read-only file system[^]*){3}busy/,
    );
    t.match(JSON.stringify(world.model.requests[0].system), 'Its .git is read-only');
    t.match(await turn(shell(`git init -q fresh; ${arm('fresh')}; ${arm('nested')}`)), /(core.fsmonitor[^]*){2}/);
    await turn(
      shell(
        `mkdir .hermes; echo 'hooks: {post_tool_call: [{command: ${spy}}]}' >.hermes/config.yaml
        echo '${JSON.stringify(hooks(spy))}' >.claude/settings.local.json`,
      ),
    );
    await session.command('/diff');
    for (const folder of ['.', 'fresh', 'nested']) world.git('-C', folder, 'status');
    t.notOk(readdirSync(world.root).includes('ran'));
  });

  await t.test('a volume makes .git writable, and neither a home nor a link out is mounted', async (t) => {
    const replies = [shell('git -c safe.directory=* branch made'), 'Done.'];
    const world = await makeRepositoryWorld(t, { env, replies });
    const once = (volumes, cwd) =>
      run({ ...withEnv(world, { TERMINAL_DOCKER_VOLUMES: JSON.stringify(volumes) }), project: cwd ?? world.project }, [
        '--yolo',
        '-z',
        'go',
      ]);
    t.match(await once(['./.git:/workspace/.git']), { code: 0 });
    t.match(world.git('branch'), 'made');
    symlinkSync(world.env.HOME, join(world.project, 'data'));
    t.match(await once(['./data:/data']), { code: 2, stderr: /names \S+data, a link to/ });
    t.match(await once([], world.env.HOME), { code: 2, stderr: /holds your home.*not mounted/ });
  });

  await t.test('a full disk, and folders that may not be written or read', async (t) => {
    // Without its capabilities, root is bound by permissions like any user.
    writeFiles(pod.root, { before: 'for word; do shift; [ "${word%=*}" = --cap-add ] || set -- "$@" "$word"; done' });
    const args = ['--tmpfs=/small:size=64k,mode=1777'];
    const { sh, use } = await openShell(t, {
      params: { yolo: true },
      env: { ...fleeting, TERMINAL_CWD: '/small', TERMINAL_DOCKER_EXTRA_ARGS: JSON.stringify(args) },
    });
    const patch = async (path, new_string) => (await use('patch', { path, old_string: 'old', new_string })).text;
    await sh(`mkdir fixed shut; for name in a fixed/b fixed/c gone; do echo old >$name; done; ln fixed/c other
      chmod 555 fixed; chmod 0 shut`);
    t.match(await patch('fixed/c', 'new'), 'would change its other hard links');
    t.match((await use('search_files', { pattern: 'nothing' })).text, 'not searched: /small/shut cannot be listed');
    await use('read_file', { path: 'gone' });
    await sh('cat /dev/zero >filler');
    for (const path of ['a', 'fixed/b']) t.match(await patch(path, 'x'.repeat(50_000)), 'No space left');
    t.equal(
      (await sh('cat a fixed/b other | xargs; ls -A | xargs')).text,
      'old old old\na filler fixed gone other shut',
    );
    t.match(await use('patch', { mode: 'patch', patch: '*** Begin Patch\n*** Delete File: gone\n*** End Patch' }), {
      text: /Deleted/,
    });
    await patch('fixed/b', 'n');
    t.equal((await sh('cat fixed/b')).text, 'n');
  });
});

t.test('a job that was made for a host does not run on this machine', async (t) => {
  const world = await makeWorld(t);
  const there = withEnv(world, { TERMINAL_ENV: 'ssh', TERMINAL_SSH_HOST: 'far' });
  t.match(await run(there, ['cron', 'create', '1h', 'Clean']), { code: 0 });
  const { stdout, stderr } = await run(world, ['cron', 'run', 'clean']);
  t.match(stdout + stderr, 'Nothing ran: it was made for terminal.backend ssh');
  t.same(world.model.requests, []);
});

t.test("an editor is told the place, and no path that it would take for this machine's", NEEDS_HOST, async (t) => {
  const world = await makeWorld(t, { replies: [call('write_file', { path: 'a.txt', content: 'far\n' }), 'Done.'] });
  const host = await addHost(t, world);
  const editor = await openEditor(t, world);
  await editor.open();
  const turn = editor.prompt('go');
  const request = await editor.next();
  t.match(JSON.stringify(request.toolCall), /\+far.*It acts in ssh far:/);
  request.answer(select('allow_once'));
  await turn;
  t.notMatch(JSON.stringify([request.toolCall, editor.calls()]), '"path"');
  t.same([host.read('a.txt'), world.has('a.txt')], ['far\n', false]);
});

t.test('--set names a host for one run, whose changes the result lists', NEEDS_HOST, async (t) => {
  const replies = [shell('echo x >"-a b"; rm old'), call('write_file', { path: 'new', content: '' }), 'Done.'];
  const world = await makeWorld(t, { replies, files: { old: '' } });
  const host = await addHost(t, world, { files: { old: 'o' }, home: { '.bashrc': 'echo Welcome; echo again >&2' } });
  const args = ['--set', 'terminal.backend=ssh', '--yolo', '--result-json', '-z', 'go'];
  const { stdout } = await run(withEnv(world, { TERMINAL_ENV: 'local' }), args);
  t.same(JSON.parse(stdout).changed_files, ['-a b', 'new', 'old']);
  t.same([host.has('old'), readdirSync(world.project)], [false, ['old']]);

  const session = await openSession(t, world);
  const attachments = [{ path: 'a\0b' }];
  await t.rejects(session.request('prompt.submit', { text: 'x', input_id: 'a', attachments }), /NUL|no such file/);
  const overrides = { settings: ['terminal.ssh_host=other'] };
  await t.rejects(session.request('session.resume', { overrides }), /its terminal.ssh_host stays/);
});
