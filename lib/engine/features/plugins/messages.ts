// What passes between the engine and a plugin's host, as lines of JSON. The host imports only the types.
import * as z from 'zod';
import { HOOK_NAMES } from '../../../config/settings/hook-kinds.js';

const name = z.string().regex(/^[\w-]{1,64}$/, 'a name takes 1 to 64 letters, digits, "_" and "-"');

/** In the order of registration: a call names its handler by position. */
export const Registrations = z
  .array(
    z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('command'),
        name: name.toLowerCase(),
        description: z.string().default(''),
        usage: z.string().default(''),
      }),
      z.object({
        kind: z.literal('tool'),
        name,
        description: z.string(),
        parameters: z.looseObject({ type: z.literal('object') }).default({ type: 'object', properties: {} }),
      }),
      z.object({ kind: z.literal('hook'), name: z.enum(HOOK_NAMES) }),
    ]),
  )
  .max(500);
export type Registration = z.infer<typeof Registrations>[number];

export const PluginRequest = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('choose'),
    question: z.string().min(1).max(4000),
    choices: z.array(z.string().min(1).max(500)).min(1).max(100),
  }),
  z.object({ kind: z.literal('send'), text: z.string().regex(/\S/, 'the message is empty') }),
]);
export type PluginRequest = z.infer<typeof PluginRequest>;

const id = z.number();

export const FromHost = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('result'),
    id,
    value: z.unknown().optional(),
    error: z.string().optional(),
    stack: z.string().optional(),
  }),
  z.object({ type: z.literal('request'), id, call: id, request: z.unknown() }),
  z.object({ type: z.literal('cancelled'), id }),
  z.object({ type: z.literal('crash'), error: z.string(), stack: z.string().optional() }),
]);
export type FromHost = z.infer<typeof FromHost>;

export type Job = { type: 'load'; path: string } | { type: 'call'; handler: number; input: unknown };

export type ToHost = { id: number } & (Job | { type: 'cancel' } | { type: 'result'; value?: unknown; error?: string });
