import * as z from 'zod';

const text = z.string().optional();

/** A change to a skill, as the model words it. */
export const SkillWrite = z.object({
  action: z.enum(['create', 'patch', 'edit', 'delete', 'write_file', 'remove_file']),
  name: z.string().min(1),
  content: text,
  category: text,
  old_string: text,
  new_string: text,
  file_path: text,
  file_content: text,
});
export type SkillWrite = z.infer<typeof SkillWrite>;
