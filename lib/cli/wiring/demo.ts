import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { homeAt } from '../../config/home.js';
import { DEMO_FILES, demoModel } from '../../engine/models/demo/demo.js';

/** A project and a home that last as long as the engine, so the demo neither reads nor changes the user's own. */
export function setUpDemo() {
  const root = mkdtempSync(join(tmpdir(), 'hermes-demo-'));
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  const project = join(root, 'project');
  for (const [name, content] of Object.entries(DEMO_FILES)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), content);
  }
  makeRepository(project);
  return { project, home: homeAt(join(root, 'home')), model: demoModel() };
}

/** For the tasks' worktrees. None of the user's git settings comes into it. Without git, tasks run in place. */
function makeRepository(cwd: string): void {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => spawnSync('git', args, { cwd, env, stdio: 'ignore' }).status === 0;
  if (!git('init', '--initial-branch=main')) return;
  const settings =
    '[user]\nname = Demo\nemail = demo@example.invalid\n[commit]\ngpgSign = false\n[core]\nhooksPath = /dev/null\n';
  appendFileSync(join(cwd, '.git', 'config'), settings);
  git('add', '.');
  git('commit', '--message=Open the shop');
}
