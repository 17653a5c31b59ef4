import { execFileSync } from 'node:child_process';
import { makeWorld } from './world.js';

/** A world whose project is a git repository with one commit. `.git(...args)` runs git there. */
export async function makeRepositoryWorld(t, options) {
  const home = { '../.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n' };
  const world = await makeWorld(t, { files: { 'a.txt': 'one\n', '.gitignore': '*.local\n' }, home, ...options });
  const git = (...args) => execFileSync('git', args, { cwd: world.project, env: world.env, encoding: 'utf8' }).trim();
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'First');
  return { ...world, git };
}
