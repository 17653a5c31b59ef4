// What the background passes share: asking a model for writes, and staging those to skills.
import * as z from 'zod';
import { messageOf } from '../../../base/errors.js';
import type { AskAside, SideRequest } from '../../agent/model/side-request.js';
import { MemoryWrite, SkillWrite } from '../../store/staged-writes.js';
import { describeSkillWrite, type Skill, type SkillsFeature } from '../skills/index.js';

const Proposals = z.object({
  memory: z.array(MemoryWrite).max(20).default([]),
  skills: z.array(SkillWrite).max(20).default([]),
});

export const SKILL_WRITES = `An item of "skills" is one of:
{"action":"create","name":"lower-case-name","content":"---\\nname: lower-case-name\\ndescription: When to use it\\n---\\nThe steps"}
{"action":"patch","name":"…","old_string":"text that is in it once","new_string":"…"}
{"action":"edit","name":"…","content":"the whole new SKILL.md"}`;

export interface Proposer {
  skills: SkillsFeature;
  sideRequest: AskAside;
  /** The context window of the model for that task. */
  windowFor(task: string): number;
}

/** An answer that does not fit gets one more try, with the fault named. */
export async function askForWrites(
  { sideRequest }: Proposer,
  { text, ...request }: Omit<SideRequest, 'messages'> & { text: string },
): Promise<z.infer<typeof Proposals>> {
  const ask = async (more: string) =>
    readProposals(await sideRequest({ ...request, messages: [{ role: 'user', text: text + more }] }));
  const first = await ask('');
  if (!('problem' in first)) return first;
  const second = await ask(
    `\n\nAn earlier answer could not be used. Reply with only the JSON object.\n${first.problem}`,
  );
  if (!('problem' in second)) return second;
  throw new Error("The model's answer could not be read, so nothing was saved.");
}

function readProposals(answer: string): z.infer<typeof Proposals> | { problem: string } {
  try {
    const parsed = Proposals.safeParse(JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1)));
    return parsed.data ?? { problem: z.prettifyError(parsed.error) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** Whole skills, as many as fit. */
export async function quoteSkills({ skills }: Proposer, wanted: Skill[], limit: number): Promise<Map<string, string>> {
  const quoted = new Map<string, string>();
  let room = limit;
  for (const skill of wanted) {
    const text = await skills.readDocument(skill).catch(() => '');
    if (!text || text.length > room) continue;
    room -= text.length;
    quoted.set(skill.name, `<skill name="${skill.name}">\n${text}\n</skill>`);
  }
  return quoted;
}

/** Nobody is there to approve a background write, so it is staged. Returns the line for the report. */
export async function stageSkillWrite({ skills }: Proposer, write: SkillWrite): Promise<string> {
  return `[auto] ${describeSkillWrite(write)}: ${await skills.stageWrite(write).catch((error: unknown) => `Not staged. ${messageOf(error)}`)}`;
}
