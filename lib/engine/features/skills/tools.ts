// Only the definitions: what the tools do loads on their first use.
import * as z from 'zod';
import type { OfferedTool, PreparedCall, ToolResult } from '../../agent/toolbox/tool.js';
import { lenientObject } from '../../tools/input.js';
import { SkillWrite } from '../../store/staged-writes.js';
import type { Skills } from './session-skills.js';
import { describeSkillWrite } from './library/describe.js';

const listInput = lenientObject({ query: z.string().optional() });
const viewInput = lenientObject({ name: z.string().min(1), file_path: z.string().optional() });

export function skillTools(skills: Skills): Record<'withSkills' | 'withNone', OfferedTool[]> {
  const reading = (read: (reader: typeof import('./load.js')) => Promise<ToolResult>): Promise<PreparedCall> =>
    Promise.resolve({
      action: { kind: 'inspect' },
      run: async () => read(await import('./load.js')),
    });

  const list: OfferedTool<z.output<typeof listInput>> = {
    name: 'skills_list',
    toolset: 'skills',
    description: 'List skills with their descriptions, or only those that have the words of query.',
    input: listInput,
    onDemand: true,
    readOnly: true,
    summarize: ({ query }) => query ?? '',
    prepare: ({ query }) => reading(async ({ listForModel }) => ({ text: await listForModel(skills, query ?? '') })),
  };
  const view: OfferedTool<z.output<typeof viewInput>> = {
    name: 'skill_view',
    toolset: 'skills',
    description: "Read a skill's instructions, or with file_path one of its files.",
    input: viewInput,
    readOnly: true,
    summarize: ({ name, file_path }) => (file_path ? `${name}: ${file_path}` : name),
    prepare: (input, context) => reading(({ viewForModel }) => viewForModel(skills, input, context)),
  };
  const manage: OfferedTool<SkillWrite> = {
    name: 'skill_manage',
    toolset: 'skills',
    description:
      'Save a procedure as a skill for later sessions, or correct one. create and edit take content: a whole ' +
      'SKILL.md, whose YAML front matter has name and description. patch takes old_string and new_string. ' +
      'write_file (with file_content) and remove_file take file_path, such as references/api.md; patch may too.',
    input: lenientObject(SkillWrite.shape),
    onDemand: true,
    readOnly: false,
    summarize: describeSkillWrite,
    prepare: async (write, context) => (await import('./manage.js')).prepareWrite(skills, write, context),
  };
  return { withSkills: [view, list, manage], withNone: [{ ...view, onDemand: true }, list, manage] };
}
