// The skills that this program's agent made, and their use. The curator touches no other.
import { existsSync } from 'node:fs';
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../../../config/home.js';
import { codeOf } from '../../../../base/errors.js';
import { badArguments } from '../../../../protocol/errors.js';
import { JsonFile } from '../../../store/json-file.js';
import { fingerprintOf, isEditedByUser } from './authorship.js';
import { toSlug } from './skill.js';

export const MadeSkill = z.object({
  name: z.string(),
  folder: z.string(),
  created_at: z.number(),
  /** When it was last loaded, changed or restored. */
  active_at: z.number(),
  uses: z.number(),
  pinned: z.boolean(),
  /** Of its files, as the agent last left them while they were its work alone. */
  fingerprint: z.string().optional(),
  archived: z.object({ at: z.number(), folder: z.string() }).optional(),
});
export type MadeSkill = z.infer<typeof MadeSkill>;

const Content = z.object({ skills: z.array(MadeSkill), paused: z.boolean(), last_run_at: z.number().nullable() });
type Content = z.infer<typeof Content>;

export class Ledger {
  private readonly file: JsonFile<Content>;

  constructor(
    readonly home: Home,
    readonly warn: (message: string) => void,
    readonly now: () => number = Date.now,
  ) {
    const empty = () => ({ skills: [], paused: false, last_run_at: null });
    this.file = new JsonFile(join(home.own, 'skills.json'), { version: 1, schema: Content, empty }, warn);
  }

  get living(): MadeSkill[] {
    return this.read().skills.filter((made) => !made.archived && existsSync(made.folder));
  }

  get archived() {
    const { skills } = this.read();
    return skills.flatMap(({ archived, ...made }) =>
      archived && existsSync(archived.folder) ? { ...made, archived } : [],
    );
  }

  /** In any spelling of its name. */
  findLiving(name: string): MadeSkill | undefined {
    return this.living.find((each) => each.name === toSlug(name));
  }

  /** Undefined if it is not archived. */
  async restore(name: string): Promise<MadeSkill | undefined> {
    const found = this.archived.findLast((each) => each.name === toSlug(name));
    if (!found) return undefined;
    const { archived, ...made } = found;
    if (existsSync(made.folder)) throw badArguments(`${made.folder} is in the way; archive or move it first.`);
    await moveFolder(archived.folder, made.folder);
    await this.revive(made, archived.folder);
    return made;
  }

  read(): Content {
    return this.file.read();
  }

  async update(change: (content: Content) => unknown): Promise<void> {
    await this.file.update(change);
  }

  async noteMade(name: string, folder: string): Promise<void> {
    const [now, fingerprint] = [this.now(), await fingerprintOf(folder)];
    await this.revive({ name, folder, created_at: now, active_at: now, uses: 0, pinned: false, fingerprint });
  }

  isEditedByUser(made: MadeSkill): Promise<boolean> {
    return isEditedByUser(made);
  }

  /** Runs a change by the agent. A skill that the user had edited stays theirs. */
  async noteChange(folder: string, write: () => Promise<void>): Promise<void> {
    const before = this.living.find((each) => each.folder === folder);
    const isOurs = before && !(await isEditedByUser(before));
    await write();
    const fingerprint = isOurs ? await fingerprintOf(folder) : before?.fingerprint;
    await this.change(folder, (made) => Object.assign(made, { active_at: this.now(), fingerprint }));
  }

  /** Records that a skill is in its folder, and maybe no longer at `archivedAs`. */
  revive(made: MadeSkill, archivedAs = ''): Promise<void> {
    return this.update((content) => {
      const others = content.skills.filter((each) => !isAt(each, made.folder) && each.archived?.folder !== archivedAs);
      content.skills = [...others, { ...made, active_at: this.now() }];
    });
  }

  noteActive(folder: string, uses = 0): Promise<void> {
    return this.change(folder, (made) => Object.assign(made, { active_at: this.now(), uses: made.uses + uses }));
  }

  /** For when another skill takes the folder of one that was removed by hand. */
  async forget(folder: string): Promise<void> {
    if (!this.has(folder)) return;
    await this.update((content) => {
      content.skills = content.skills.filter((each) => !isAt(each, folder));
    });
  }

  /** Moves any skill to where no search finds it, and returns that place. */
  async archive(folder: string): Promise<string> {
    const first = join(this.home.root, 'skills', '.archive', basename(folder));
    let place = first;
    for (let copy = 2; existsSync(place); copy++) place = `${first}-${copy}`;
    await moveFolder(folder, place);
    await this.change(folder, (made) => (made.archived = { at: this.now(), folder: place }));
    return place;
  }

  /** Does nothing for a skill of someone else's. */
  async change(folder: string, edit: (made: MadeSkill) => unknown): Promise<void> {
    if (this.has(folder)) await this.update(({ skills }) => skills.filter((each) => isAt(each, folder)).forEach(edit));
  }

  private has(folder: string): boolean {
    return this.read().skills.some((each) => isAt(each, folder));
  }
}

const isAt = (made: MadeSkill, folder: string) => made.folder === folder && !made.archived;

export async function moveFolder(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  try {
    await rename(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    await cp(from, to, { recursive: true, verbatimSymlinks: true });
    await rm(from, { recursive: true });
  }
}
