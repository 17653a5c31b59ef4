// Makes up the steps of one round.
//
// File tools and undos lock what they write, so any number of them may meet in one file. A command or an editor takes no
// lock, and no program can keep it from a race, so it gets its file to itself for the round.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { call } from '../model-steps.js';
import { SLOTS, textOf, UNCOVERED } from './files.js';

const v4a = (...lines) =>
  call('patch', { mode: 'patch', patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

export class Planner {
  /** By file name, path or folder: each job that uses it, and whether that needs it alone. */
  claims = new Map();

  /** `vacated` are paths that once had a file. */
  constructor({ random, project, disk, vacated, count }) {
    Object.assign(this, { random, project, disk, vacated, count });
  }

  /** `wanted` holds pairs of a thing and whether it is needed alone. */
  claim(job, wanted) {
    const isFree = ([thing, isAlone]) =>
      [...(this.claims.get(thing) ?? [])].every(([other, hasAlone]) => other === job || !(isAlone || hasAlone));
    if (!wanted.every(isFree)) return false;
    for (const [thing, isAlone] of wanted) {
      const users = this.claims.get(thing) ?? new Map();
      this.claims.set(thing, users.set(job, isAlone || users.get(job)));
    }
    return true;
  }

  isUndisturbed(job) {
    const mine = [...this.claims].filter(([thing, users]) => users.has(job) && !thing.endsWith('/'));
    return mine.every(([, users]) => users.size === 1);
  }

  /** `by` is `tool`, `command` or `user`. A step has `calls` for the model to make, or `byHand`. */
  step(job, by) {
    const { pick, below } = this.random;
    const kinds = ['edit', 'edit', 'edit', 'edit', 'create', 'create', 'move', 'move', 'delete'];
    const kind = pick(by === 'tool' ? kinds : [...kinds, 'moveFolder']);
    // Jobs meet in the first few files.
    const file = pick(below(2) ? this.disk.files.slice(0, 3) : this.disk.files);
    const step = file || kind === 'create' ? this[kind](by, file) : undefined;
    if (!step || (by === 'command' && kind !== 'move' && UNCOVERED.includes(dirname(step.path)))) return undefined;
    const isAlone = by !== 'tool' || kind === 'delete';
    const paths = [step.path, step.to].filter(Boolean);
    const wanted =
      kind === 'moveFolder'
        ? paths.map((path) => [`${path}/`, true])
        : [
            [step.name, isAlone],
            ...paths.flatMap((path) => [
              [path, isAlone || path !== file?.path],
              [`${dirname(path)}/`, false],
            ]),
          ];
    if (!this.claim(job, wanted)) return undefined;
    const calls =
      by === 'tool' ? step.tool : by === 'command' ? [call('terminal', { command: step.command })] : undefined;
    return { ...step, kind, by, job, wanted, calls };
  }

  edit(by, { path, name }) {
    const mark = this.mark(by);
    const slot = this.random.pick(SLOTS);
    const savesAnew = this.random.below(2) === 0 && !UNCOVERED.includes(dirname(path));
    const at = join(this.project, path);
    return {
      path,
      name,
      mark,
      tool: [call('patch', { path, old_string: slot, new_string: `${slot}\n${mark}` })],
      command: `test -f ${path} && echo ${mark} >> ${path}`,
      byHand: () => {
        const text = readFileSync(at, 'utf8');
        if (!savesAnew) return appendFileSync(at, `${mark}\n`);
        writeFileSync(join(this.project, '../saving'), text.replace(slot, `${slot}\n${mark}`));
        renameSync(join(this.project, '../saving'), at);
      },
    };
  }

  create(by) {
    const [path, name, mark] = [this.freePath(by === 'tool'), `file${this.count()}`, this.mark(by)];
    const content = textOf(name, mark);
    return {
      path,
      name,
      mark,
      tool: [call('write_file', { path, content })],
      command: `set -C; printf %s '${content}' > ${path}`,
      byHand: () => writeFileSync(join(this.project, path), content, { flag: 'wx' }),
    };
  }

  move(_, { path, name }) {
    const to = this.freePath(true);
    const tool = [v4a(`*** Update File: ${path}`, `*** Move to: ${to}`)];
    return { path, name, to, tool, ...this.renaming(path, to) };
  }

  delete(_, { path, name }) {
    return {
      path,
      name,
      tool: [call('read_file', { path }), v4a(`*** Delete File: ${path}`)],
      command: `rm ${path}`,
      byHand: () => rmSync(join(this.project, path)),
    };
  }

  moveFolder() {
    const path = this.random.pick(this.disk.folders.filter((folder) => /\d$/.test(folder)));
    const to = path?.replace(/\d+$/, this.count());
    return path && { path, to, ...this.renaming(path, to) };
  }

  renaming(path, to) {
    const [from, target] = [path, to].map((each) => join(this.project, each));
    const byHand = () => {
      if (existsSync(target)) throw Object.assign(new Error('taken'), { code: 'EEXIST' });
      mkdirSync(dirname(target), { recursive: true });
      renameSync(from, target);
    };
    return { command: `test ! -e ${to} && mv ${path} ${to}`, byHand };
  }

  freePath(mayBeUncovered) {
    const { pick, below } = this.random;
    const isAllowed = (folder) => this.disk.folders.includes(folder) && (mayBeUncovered || !UNCOVERED.includes(folder));
    // A job that filled one path twice would rightly replace its own file.
    const isEmpty = (path) => isAllowed(dirname(path)) && !this.claims.has(path);
    const old = below(4) === 0 && pick(this.vacated.filter(isEmpty));
    return (
      old || join(pick(['.', ...this.disk.folders.filter(isAllowed)]), `n${this.count()}.${pick(['txt', 'local'])}`)
    );
  }

  mark(by) {
    return `${by === 'user' ? 'user' : 'agent'}${this.count()}`;
  }
}
