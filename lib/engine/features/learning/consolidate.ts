import { describeSkillWrite } from '../skills/index.js';
import type { Curator } from './curator.js';
import { askForWrites, type Proposer, quoteSkills, SKILL_WRITES, stageSkillWrite } from './proposals.js';

const TASK = 'curator';
const SYSTEM = `You tidy an AI agent's skills. Where two or more cover the same task, merge them: edit one so that it loses no step or warning of the others, and then delete the others. Leave distinct skills alone. Often there is nothing to do.

Reply with one JSON object and nothing else: {"skills":[]}
${SKILL_WRITES}
{"action":"delete","name":"…"}`;

/** Has a model merge overlapping skills that the agent made. Its writes are staged. */
export async function consolidate(proposer: Proposer, curator: Curator, isDry: boolean, signal: AbortSignal) {
  const open = new Set((await curator.survey()).flatMap(({ made, exemption }) => (exemption ? [] : made.folder)));
  const { skills } = await proposer.skills.skills.rescan();
  const candidates = skills.filter(({ folder }) => open.has(folder));
  const quoted = await quoteSkills(proposer, candidates, proposer.windowFor(TASK) * 2);
  if (quoted.size < 2) return 'there are not two skills to merge.';

  const text = [...quoted.values()].join('\n\n');
  const proposed = (await askForWrites(proposer, { task: TASK, system: SYSTEM, text, signal })).skills;
  const writes = proposed.filter(({ action, name }) => action === 'create' || quoted.has(name));
  if (writes.length === 0) return 'nothing overlaps.';
  if (isDry) return `it would stage ${writes.map(describeSkillWrite).join(', ')}.`;
  const lines = [await curator.backUp()];
  for (const write of writes) lines.push(await stageSkillWrite(proposer, write));
  return lines.join('\n');
}
