// Folders of this machine keep their guards under the names that they have on the far side.
import { join } from 'node:path';
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { homeAt } from '#lib/config/home.js';
import { Permissions } from '#lib/engine/agent/approvals/permissions.js';
import { standingInstructions } from '#lib/engine/agent/context/project-instructions.js';
import { FarWorkspace } from '#lib/engine/workspace/far/workspace.js';
import { BWRAP, withNamespaces } from '../support/namespaces.js';
import { scratch } from '../support/scratch.js';

t.test('a home that is mounted as the workspace', withNamespaces, async (t) => {
  const home = scratch(t, {
    'CLAUDE.md': '@docs/style.md',
    'docs/style.md': 'Short lines.',
    '.hermes/config.yaml': 'approvals: {mode: smart, deny: ["read(~/private/**)", "read(~/**/*.sql)"]}',
  });
  process.env.HOME = home;
  const config = new Config(homeAt(join(home, '.hermes')), { HOME: home });
  await config.refresh();
  const transport = {
    name: 'a mount',
    id: 'a mount',
    folder: '/mnt',
    mounts: [{ far: '/mnt', local: home, readOnly: false }],
    async start() {},
    async close() {},
    launch: (argv) => ({
      argv: [...BWRAP, '--bind', home, '/mnt', ...argv],
      cwd: '/',
      env: { PATH: '/usr/bin:/bin', HOME: '/nowhere' },
    }),
  };
  const warn = (text) => t.fail(text);
  const parts = { launchFolder: home, warn, interrupted: () => new AbortController().signal, onOpen() {} };
  const workspace = new FarWorkspace(transport, config, parts);
  const permissions = new Permissions(config, home, warn, workspace);
  t.teardown(() => workspace.close());
  const read = async (name) => (await permissions.judge('read_file', { kind: 'read', path: `/mnt/${name}` })).decision;
  const write = async (name) =>
    (await permissions.judge('patch', { kind: 'write', paths: [`/mnt/${name}`], diff: '' })).decision;

  for (const [name, decision] of Object.entries({
    'a.txt': 'allow',
    'private/a': 'deny',
    'db/a.sql': 'deny',
    '.aws/config': 'ask',
  }))
    t.equal(await read(name), decision, `reading ${name}`);
  for (const [name, decision] of Object.entries({ 'a.txt': 'allow', '.bashrc': 'ask', 'docs/style.md': 'ask' }))
    t.equal(await write(name), decision, `writing ${name}`);
  t.match((await standingInstructions(permissions, 1000)).files, [
    { path: '/mnt/CLAUDE.md' },
    { text: 'Short lines.' },
  ]);
});
