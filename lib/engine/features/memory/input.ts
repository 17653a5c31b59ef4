import * as z from 'zod';

export const memoryText = z.string().max(20_000);

export const Operation = z.discriminatedUnion('action', [
  z.object({ action: z.literal('add'), content: memoryText }),
  z.object({ action: z.literal('replace'), old_text: memoryText, content: memoryText }),
  z.object({ action: z.literal('remove'), old_text: memoryText }),
]);

/** A change to one file of the memory, as the model words it. */
export const MemoryWrite = z.object({ target: z.enum(['memory', 'user']), operations: z.array(Operation).max(50) });
export type MemoryWrite = z.infer<typeof MemoryWrite>;
