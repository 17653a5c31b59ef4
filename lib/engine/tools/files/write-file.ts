import * as z from 'zod';
import type { Tool } from '../../agent/toolbox/tool.js';
import { prepareEdit } from '../edit/prepare.js';
import { keepLineEndings } from '../edit/line-endings.js';
import { lenientObject } from '../input.js';

const input = lenientObject({ path: z.string().min(1), content: z.string() });

export const writeFile: Tool<z.output<typeof input>> = {
  name: 'write_file',
  description:
    'Create a file, with its folders, or replace all of one that you have read. To change a part, use patch.',
  input,
  readOnly: false,
  summarize: ({ path }) => path,

  prepare: ({ path, content }, context) =>
    prepareEdit(context, async (plan) => {
      if (path.endsWith('/')) throw new Error(`${path} names a folder. Give the path of a file.`);
      const file = await plan.open(path);
      const text = await plan.unmask(file, content);
      plan.rewrite(file, text.includes('\r\n') ? text : keepLineEndings(file.text ?? '', text, '\n'));
    }),
};
