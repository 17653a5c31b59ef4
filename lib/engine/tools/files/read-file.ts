import * as z from 'zod';
import type { Tool } from '../../agent/toolbox/tool.js';
import { lenientObject } from '../input.js';
import { assertStillLeadsTo, resolvePath } from './paths.js';

const input = lenientObject({
  path: z.string().min(1),
  offset: z.number().optional().describe('First line, from 1'),
  limit: z.number().optional().describe('Most lines to return'),
  // A result tells of it when it is needed.
  encoding: z.string().optional(),
});

export const readFile: Tool<z.output<typeof input>> = {
  name: 'read_file',
  description:
    'Read a text file, image, PDF or notebook, or list a folder. Lines come as NUMBER|TEXT; the prefix is not part of the file. A long file comes in pages, ' +
    'and the result says how to continue. Read several files with several calls in one reply.',
  input,
  readOnly: true,
  summarize: ({ path, offset = 1 }) => (offset > 1 ? `${path}:${offset}` : path),

  async prepare({ path, offset = 1, limit = 0, encoding }, context) {
    if (offset < 0) throw new Error('offset counts from 1. For the end of a file, run tail in the terminal.');
    const real = await resolvePath(path, context);
    const most = context.settings['tool_output.max_lines'];
    return {
      action: { kind: 'read', path: real },
      async run() {
        await assertStillLeadsTo(path, real, context);
        const { readPage } = await import('./read-page.js');
        const first = Math.max(1, Math.floor(offset));
        return readPage(
          real,
          { first, limit: limit >= 1 ? Math.min(Math.floor(limit), most) : most, encoding },
          context,
        );
      },
    };
  },
};
