import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { openSession } from './engine.js';
import { makeRepositoryWorld } from './repository.js';
import { writeFiles } from './scratch.js';

/** A repository with a session in it. `task(name, files)` gives a stored session in a worktree that holds those files. */
export async function makeReviewWorld(t, options) {
  const world = await makeRepositoryWorld(t, options);
  const chat = await openSession(t, world);
  const write = (files) => writeFiles(world.project, files);
  return {
    ...world,
    chat,
    write,
    commit(files) {
      write(files);
      world.git('add', '--', ...Object.keys(files));
      world.git('commit', '-qm', 'Meanwhile');
    },
    async task(name, files = {}) {
      const { switch_to: id, output } = await chat.request('session.worktree', { arg: `new ${name}` });
      const path = join(world.project, '.worktrees', name);
      writeFiles(path, files);
      const ask = (verb) => (params) => chat.call(`changes.${verb}`, { session_id: id, ...params });
      return {
        id,
        path,
        output,
        ...Object.fromEntries(['get', 'comment', 'merge', 'discard', 'restore'].map((verb) => [verb, ask(verb)])),
        write: (more) => writeFiles(path, more),
        read: (file) => world.read(`.worktrees/${name}/${file}`),
        has: (file) => world.has(`.worktrees/${name}/${file}`),
        git: (...args) => execFileSync('git', args, { cwd: path, env: world.env, encoding: 'utf8' }).trim(),
        open: (params) => openSession(t, world, { resume: { session_id: id }, ...params }),
      };
    },
  };
}
