import { readFileSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder } from '../../base/folders.js';
import { decodeText } from '../../base/decode.js';
import { writeAtomically } from '../../base/atomic-write.js';
import { withLock } from '../../base/lock.js';
import { RequestError } from '../../protocol/errors.js';
import { codeOf } from '../../base/errors.js';
import { jsonIn } from '../../base/json.js';

const Versioned = z.object({ version: z.number() });

export interface JsonFormat<Content> {
  version: number;
  schema: z.ZodType<Content>;
  empty: () => NoInfer<Content>;
}

/** A small versioned store that several processes may share. It is read afresh each time, so edits by hand count. */
export class JsonFile<Content extends object> {
  constructor(
    private readonly path: string,
    private readonly format: JsonFormat<Content>,
    /** Told when a damaged file has been set aside. */
    private readonly warn: (message: string) => void,
  ) {}

  read(): Content {
    let text: string;
    try {
      text = decodeText(readFileSync(this.path)).text;
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return this.format.empty();
      throw this.unavailable('read', error);
    }
    const json = jsonIn(text);
    if ((Versioned.safeParse(json).data?.version ?? 0) > this.format.version) {
      throw new RequestError(
        'storage_unavailable',
        `${this.path} was written by a newer hermes-tui; upgrade to open it.`,
      );
    }
    return this.format.schema.safeParse(json).data ?? this.setAside();
  }

  /** `change` edits the content in place, under a lock. If it throws, nothing is written. */
  async update<Outcome>(change: (content: Content) => Outcome): Promise<Outcome> {
    try {
      makePrivateFolder(dirname(this.path));
      return await withLock(`${this.path}.lock`, async () => {
        const content = this.read();
        const outcome = change(content);
        const text = JSON.stringify({ version: this.format.version, ...content }, null, 2);
        await writeAtomically(this.path, `${text}\n`, 0o600);
        return outcome;
      });
    } catch (error) {
      throw codeOf(error) ? this.unavailable('save', error) : error;
    }
  }

  private setAside(): Content {
    const kept = `${this.path}.damaged-${Date.now()}`;
    try {
      renameSync(this.path, kept);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw this.unavailable('set aside the damaged', error);
    }
    this.warn(`${this.path} was damaged. It is kept as ${kept}, and an empty one takes its place.`);
    return this.format.empty();
  }

  private unavailable(verb: string, error: unknown): RequestError {
    return new RequestError(
      'storage_unavailable',
      `Cannot ${verb} ${this.path} (${codeOf(error)}); check its permissions and the free space.`,
    );
  }
}
