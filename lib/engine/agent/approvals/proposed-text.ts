// The user's editing of what a write proposes. Hunks that they had left out stay out.
import { messageOf } from '../../../base/errors.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Action } from '../../policy/action.js';
import type { FileChoice, ProposedText } from '../prompts.js';

/** The ways in which the user can change a write. */
export interface Revisable {
  readonly action: Action;
  /** The same write with only these hunks, numbered from 0 through the whole diff. */
  narrow?(hunks: number[]): Promise<this>;
  /** What the files of a write would hold, by path, for those that the user can edit. */
  readonly texts?: ReadonlyMap<string, string>;
  /** The same write with the user's own text for one of them. */
  rewrite?(path: string, text: string): Promise<this>;
}

async function chosen(prepared: Revisable, { path, hunks }: FileChoice) {
  const kept = hunks && prepared.narrow ? await prepared.narrow(hunks) : prepared;
  const text = kept.texts?.get(path);
  if (text === undefined || !kept.rewrite) throw new Error(`This request has no text of ${path} to edit.`);
  return { text, rewrite: kept.rewrite.bind(kept) };
}

export async function rewritten(prepared: Revisable, file: FileChoice, text: string): Promise<Revisable> {
  return (await chosen(prepared, file)).rewrite(file.path, text);
}

function refuse(error: unknown): never {
  throw new RequestError('invalid_params', messageOf(error), 'path');
}

export function proposedText(prepared: Revisable): ProposedText {
  return {
    read: (file) => chosen(prepared, file).then(({ text }) => text, refuse),
    check: (file, text) => rewritten(prepared, file, text).catch(refuse),
  };
}
