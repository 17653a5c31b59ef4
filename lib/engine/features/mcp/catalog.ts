// What a server offers, and the copy of it that lets a lazy server stay stopped.
import { join } from 'node:path';
import * as z from 'zod';
import { JsonFile } from '../../store/json-file.js';
import { digest } from '../../../base/digest.js';
import type { ServerContext } from './entry.js';

const Words = z.string().optional().catch(undefined);

// Far more forgiving than the SDK's schemas, with which one odd tool fails the whole list.
export const ListedTool = z.object({
  name: z.string().min(1),
  title: Words,
  description: Words,
  inputSchema: z.unknown().optional(),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional().catch(undefined),
  execution: z.object({ taskSupport: Words }).optional().catch(undefined),
});
export type ListedTool = z.infer<typeof ListedTool>;

export const ListedPrompt = z.object({
  name: z.string().min(1),
  description: Words,
  arguments: z.array(z.object({ name: z.string(), description: Words, required: z.boolean().catch(false) })).catch([]),
});
export type ListedPrompt = z.infer<typeof ListedPrompt>;

const Catalog = z.object({
  tools: z.array(ListedTool),
  /** Missing if the server has no such thing. */
  prompts: z.array(ListedPrompt).optional(),
  hasResources: z.boolean(),
});
export type Catalog = z.infer<typeof Catalog>;

/** Any change to the entry makes it another file. */
export function catalogFile({ entry, config, log }: ServerContext) {
  const path = join(config.home.own, 'mcp-catalogs', `${digest(JSON.stringify(entry), 24)}.json`);
  const format = { version: 1, schema: z.object({ catalog: Catalog.optional() }), empty: () => ({}) };
  return new JsonFile(path, format, (message) => log.note(message));
}
