// The files that all work on. Each edit adds a line of its own, a mark, so the marks on disk tell which edits are there.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { writeFiles } from '../scratch.js';

/** No checkpoint looks into these. */
export const UNCOVERED = ['node_modules', '../outside'];
export const SLOTS = ['[one]', '[two]', '[three]', '[four]'];
const MARK = /^(user|agent)\d+$/gm;

export const textOf = (name, mark) => `file ${name}\n${mark}\n${SLOTS.map((slot) => `-\n${slot}\n`).join('')}`;

export function layOut({ project, env }, newMark) {
  const folders = ['.', 'plain0', 'repository0', ...UNCOVERED];
  const paths = folders.flatMap((folder, index) => [`${folder}/a${index}.txt`, `${folder}/b${index}.local`]);
  writeFiles(project, { '.gitignore': '*.local\nnode_modules\n' });
  for (const path of paths) writeFiles(project, { [path]: textOf(path.split('/').at(-1), newMark()) });
  for (const folder of ['.', 'repository0'])
    execFileSync('git', ['init', '-q', '--template=', folder], { cwd: project, env });
}

/** `name` is the one that a file was made with, and stays with it through moves. */
export function survey(project) {
  for (const folder of UNCOVERED) mkdirSync(join(project, folder), { recursive: true });
  const list = (folder) =>
    readdirSync(join(project, folder), { withFileTypes: true }).filter(({ name }) => name[0] !== '.');
  const folders = ['.', '../outside', ...list('.').flatMap((entry) => (entry.isDirectory() ? entry.name : []))];
  const files = folders.flatMap((folder) =>
    list(folder)
      .filter((entry) => entry.isFile())
      .map((entry) => {
        const path = join(folder, entry.name);
        const text = readFileSync(join(project, path), 'utf8');
        return { path, folder, name: /^file (.*)/.exec(text)?.[1], marks: text.match(MARK) ?? [] };
      }),
  );
  const repositories = folders.filter((folder) => folder !== '.' && existsSync(join(project, folder, '.git')));
  return { files, folders, repositories, marks: new Set(files.flatMap(({ marks }) => marks)) };
}

/** The marks in the contents that checkpoints keep. */
export function marksKept(hermesHome) {
  const folder = join(hermesHome, 'tui', 'checkpoints');
  const names = readdirSync(folder, { recursive: true }).filter((name) => /objects\/..\/\w+$/.test(name));
  return new Set(
    names.flatMap(
      (name) =>
        inflateSync(readFileSync(join(folder, name)))
          .toString()
          .match(MARK) ?? [],
    ),
  );
}
