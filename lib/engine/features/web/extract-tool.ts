import * as z from 'zod';
import type { Tool } from '../../agent/toolbox/tool.js';
import { lenientObject, list, object, TEXT } from '../../tools/input.js';

const input = lenientObject({
  urls: z.array(z.string().trim().min(1).max(8000)).min(1).max(5),
  offset: z.number().int().nonnegative().optional(),
});

export const webExtract: Tool<z.output<typeof input>> = {
  name: 'web_extract',
  description: 'Read up to 5 web pages as Markdown, 15000 characters of each from offset.',
  input,
  jsonSchema: object({ urls: list(TEXT), offset: { type: 'integer' } }, 'urls'),
  readOnly: true,
  summarize: ({ urls }) => urls.join(' '),

  async prepare({ urls, offset = 0 }, { session, signal }) {
    const { prepareExtract } = await import('./extract.js');
    return prepareExtract(urls, offset, { signal, proxies: session.services.config.proxies });
  },
};
