// Files that wait for the next message.
import type { Attachment } from '../../protocol/shapes.js';
import { step, type State, type Step } from '../state/state.js';

/** The engine checks the file meanwhile, and `detach` takes it off if it will not do. */
export function attachImage(state: State, arg: string, line: string): Step {
  if (arg === '') return step({ ...state, hint: 'Give a path, as in /image shot.png, or /image clear' });
  if (arg === 'clear') return step({ ...state, attachments: [] });
  // A terminal quotes or escapes the path of a file that is dropped on it.
  const path = /^(['"])(.+)\1$/s.exec(arg)?.[2] ?? arg.replace(/\\(.)/g, '$1');
  const attachment = { path, mime: 'image/*' };
  return step(
    { ...state, attachments: [...state.attachments, attachment] },
    { type: 'check_attachment', line, attachment },
  );
}

export function detach(state: State, attachment: Attachment): State {
  return { ...state, attachments: state.attachments.filter((other) => other !== attachment) };
}

export function nameOf(attachment: Attachment): string {
  return 'path' in attachment ? attachment.path.replace(/.*\//s, '') : attachment.name;
}
