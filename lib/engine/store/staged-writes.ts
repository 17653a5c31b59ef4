// Changes to memory and skills that wait for the user's word.
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const MAX_WAITING = 100;

export const memoryText = z.string().max(20_000);

export const MemoryOperation = z.discriminatedUnion('action', [
  z.object({ action: z.literal('add'), content: memoryText }),
  z.object({ action: z.literal('replace'), old_text: memoryText, content: memoryText }),
  z.object({ action: z.literal('remove'), old_text: memoryText }),
]);
export type MemoryOperation = z.infer<typeof MemoryOperation>;

/** A change to one file of the memory, as the model words it. */
export const MemoryWrite = z.object({
  target: z.enum(['memory', 'user']),
  operations: z.array(MemoryOperation).max(50),
});
export type MemoryWrite = z.infer<typeof MemoryWrite>;

const text = z.string().optional();

/** A change to a skill, as the model words it. */
export const SkillWrite = z.object({
  action: z.enum(['create', 'patch', 'edit', 'delete', 'write_file', 'remove_file']),
  name: z.string().min(1),
  content: text,
  category: text,
  old_string: text,
  new_string: text,
  file_path: text,
  file_content: text,
});
export type SkillWrite = z.infer<typeof SkillWrite>;

const Change = z.discriminatedUnion('queue', [
  z.object({ queue: z.literal('memory'), write: MemoryWrite }),
  z.object({
    queue: z.literal('skills'),
    write: SkillWrite,
    /** A name can mean another skill in another project, so this says which was meant. */
    folder: z.string(),
    /** That of the file which it replaces whole; empty if there was none. */
    version: z.string().optional(),
  }),
]);
type Change = z.infer<typeof Change>;

/** With `auto`, it came from a background pass and not from a turn. */
const Staged = z.object({ id: z.number(), at: z.number(), auto: z.boolean(), change: Change });
export type Queue = Change['queue'];
export type ChangeIn<Name extends Queue> = Extract<Change, { queue: Name }>;
export type Staged<Name extends Queue> = z.infer<typeof Staged> & { change: ChangeIn<Name> };

const Content = z.object({ last_id: z.number(), writes: z.array(Staged) });

export class StagedWrites {
  private readonly file: JsonFile<z.infer<typeof Content>>;

  constructor(home: Home, warn: (message: string) => void) {
    const format = { version: 1, schema: Content, empty: () => ({ last_id: 0, writes: [] }) };
    this.file = new JsonFile(join(home.own, 'staged.json'), format, warn);
  }

  /** Oldest first. */
  waiting<Name extends Queue>(queue: Name): Staged<Name>[] {
    return this.file.read().writes.filter((staged): staged is Staged<Name> => staged.change.queue === queue);
  }

  /** Returns a line that says where it waits. Ids are never used twice, so an old listing cannot approve a new write. */
  async add(change: Change, auto: boolean): Promise<string> {
    const id = await this.file.update((content) => {
      const waiting = content.writes.filter((each) => each.change.queue === change.queue);
      const last = waiting.at(-1);
      if (last && JSON.stringify(last.change) === JSON.stringify(Change.parse(change))) return last.id;
      if (waiting.length >= MAX_WAITING)
        throw new Error(`Nothing was staged: ${MAX_WAITING} writes wait already in /${change.queue} pending.`);
      content.writes.push({ id: ++content.last_id, at: Date.now(), auto, change });
      return content.last_id;
    });
    return `Staged, not saved yet. The user decides: /${change.queue} diff ${id}, then approve or reject.`;
  }

  async remove(ids: number[]): Promise<void> {
    await this.file.update((content) => {
      content.writes = content.writes.filter(({ id }) => !ids.includes(id));
    });
  }
}
