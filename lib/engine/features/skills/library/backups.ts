// Copies of the skills that the agent made: a numbered folder each, with a list that is written last.
import { existsSync } from 'node:fs';
import { cp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { findSkillFiles } from '../../../project/skill-files.js';
import { type Ledger, MadeSkill } from './ledger.js';
import { JsonFile } from '../../../store/json-file.js';

const LIST = 'backup.json';
const FORMAT = { version: 1, schema: z.object({ skills: z.array(MadeSkill) }), empty: () => ({ skills: [] }) };

export async function backUp(ledger: Ledger): Promise<string> {
  const { living } = ledger;
  if (living.length === 0) return 'The agent has made no skill, so there is nothing to back up.';
  const { root, numbers } = await backupsOf(ledger);
  const folder = join(root, String(Math.max(0, ...numbers) + 1));
  for (const [index, made] of living.entries()) await copy(made.folder, join(folder, String(index)));
  await new JsonFile(join(folder, LIST), FORMAT, ledger.warn).update((content) => (content.skills = living));
  return `Backed up ${living.map(({ name }) => name).join(', ')} in ${folder}.`;
}

/** Brings back the skills of the latest backup. What they replace is archived, and later skills stay. */
export async function rollBack(ledger: Ledger): Promise<string> {
  const { root, numbers } = await backupsOf(ledger);
  const folder = numbers.map((number) => join(root, String(number))).findLast((each) => existsSync(join(each, LIST)));
  if (!folder) return 'There is no backup; /curator backup makes one.';
  const lines: string[] = [];
  for (const [index, made] of new JsonFile(join(folder, LIST), FORMAT, ledger.warn).read().skills.entries()) {
    const saved = join(folder, String(index));
    const current = ledger.living.find((each) => each.folder === made.folder);
    if (!existsSync(saved)) {
      lines.push(`Left ${made.name}: its copy is gone.`);
    } else if (existsSync(made.folder) && (!current || (await findSkillFiles(made.folder)).length > 1)) {
      lines.push(`Left ${made.name}: ${made.folder} now holds a skill that this agent did not make.`);
    } else {
      const kept = current ? ` What it replaces is kept as ${await ledger.archive(made.folder)}.` : '';
      await copy(saved, made.folder);
      await ledger.revive({ ...(current ?? made), fingerprint: made.fingerprint });
      lines.push(`Rolled back ${made.name}.${kept}`);
    }
  }
  return lines.join('\n') || `${folder} holds no skill.`;
}

async function backupsOf(ledger: Ledger): Promise<{ root: string; numbers: number[] }> {
  const root = join(ledger.home.own, 'skill-backups');
  const names = (await readdir(root).catch(() => [])).filter((name) => /^\d+$/.test(name));
  return { root, numbers: names.map(Number).sort((a, b) => a - b) };
}

function copy(from: string, to: string): Promise<void> {
  return cp(from, to, { recursive: true, verbatimSymlinks: true });
}
