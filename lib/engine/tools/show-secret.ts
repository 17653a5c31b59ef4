import * as z from 'zod';
import { shortPath } from '../../base/paths.js';
import { maskOf } from '../../base/secrets/masks.js';
import type { Tool } from '../agent/toolbox/tool.js';
import { lenientObject } from './input.js';

/** The start of a shorter value would give too much of it away, to the record of decisions. */
const SHORTEST_HINTED = 24;

const input = lenientObject({ mask: z.string().describe('As it was shown') });

export const showSecret: Tool<z.output<typeof input>> = {
  name: 'show_secret',
  description:
    'Ask the user to show you the value behind one [redacted:…] mask. Seldom needed: edits keep a masked value, and ' +
    'commands can read it from its file or variable.',
  input,
  onDemand: true,
  isForMasks: true,
  readOnly: true,
  summarize: ({ mask }) => mask,

  async prepare({ mask }, { secrets, workspace }) {
    const tag = /[\da-f]{8}/.exec(mask.replace('redacted', ''))?.[0] ?? '';
    const found = (await secrets()).lookUp(maskOf(tag));
    if (!found) throw new Error('No such mask is known. Read its text again, and give the mask that you get then.');
    const { value, name, path } = found;
    const hint = `A value of ${value.length} characters${value.length < SHORTEST_HINTED ? '' : ` that begins with ${value.slice(0, 4)}`}`;
    const subject = `${name ?? hint}${path ? `, from ${shortPath(path, workspace.folder)}` : ''}`;
    return {
      action: { kind: 'inspect', subject, secret: { path } },
      run: async () => ({ text: value, display: `Shown to the model: ${subject}` }),
    };
  },
};
