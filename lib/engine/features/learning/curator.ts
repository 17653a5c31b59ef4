import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { withLock } from '../../../base/lock.js';
import { badArguments } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { DAY_MS } from '../../../base/duration.js';
import { findSkillFiles } from '../../project/skill-files.js';
import { type Ledger, loadBackups, type MadeSkill } from '../skills/index.js';

const STALE_DAYS = 14;
const ARCHIVE_DAYS = 30;
const INTERVAL_MS = 7 * DAY_MS;

interface Usage {
  made: MadeSkill;
  idleDays: number;
  isStale: boolean;
  /** Why it is left alone. */
  exemption: string | undefined;
  /** Then age alone never puts it away. */
  isEdited: boolean;
}

/** Archives the skills that the agent made and nobody uses. It deletes nothing. */
export class Curator {
  constructor(
    readonly ledger: Ledger,
    private readonly namedByJobs: () => Promise<string[]>,
  ) {}

  named(name: string): MadeSkill {
    const made = this.ledger.findLiving(name);
    if (made) return made;
    throw badArguments(`"${name}" is not among the skills that this agent made; /curator status lists those.`);
  }

  async survey(): Promise<Usage[]> {
    const scheduled = (await this.namedByJobs()).map((name) => this.ledger.findLiving(name)?.name);
    const exemptionOf = async ({ name, pinned, folder }: MadeSkill) => {
      if (pinned) return 'pinned';
      if (scheduled.includes(name)) return 'named by a cron job';
      return (await findSkillFiles(folder)).length > 1 ? 'holding other skills' : undefined;
    };
    return Promise.all(
      this.ledger.living.map(async (made) => {
        const idleDays = Math.max(0, Math.floor((this.ledger.now() - made.active_at) / DAY_MS));
        const isEdited = await this.ledger.isEditedByUser(made);
        const isStale = idleDays >= STALE_DAYS && !isEdited;
        return { made, idleDays, isStale, isEdited, exemption: await exemptionOf(made) };
      }),
    );
  }

  /** Keeps the curators of other engines out meanwhile. */
  private async alone<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    const { own } = this.ledger.home;
    makePrivateFolder(own);
    return withLock(join(own, 'curator.lock'), work);
  }

  run({ isDry = false } = {}): Promise<string> {
    return this.alone(async () => (await this.pass(isDry)) || 'Nothing is stale.');
  }

  prune({ isDry = false, days = ARCHIVE_DAYS }): Promise<string> {
    return this.alone(
      async () => (await this.sweep(days, isDry)) || `Nothing has been idle for ${countOf(days, 'day')}.`,
    );
  }

  /** Without `nextInMs`, there is nothing to come back for. */
  async runIfDue(): Promise<{ report?: string; nextInMs?: number }> {
    if (this.ledger.living.length === 0) return {};
    return this.alone(async () => {
      const { paused, last_run_at } = this.ledger.read();
      if (paused) return {};
      const wait = last_run_at === null ? 0 : last_run_at + INTERVAL_MS - this.ledger.now();
      if (wait > 0) return { nextInMs: Math.min(wait, INTERVAL_MS) };
      return { report: await this.pass(false), nextInMs: INTERVAL_MS };
    });
  }

  archive(name: string): Promise<string> {
    return this.alone(async () => {
      const { folder } = this.named(name);
      const exemption = (await this.survey()).find(({ made }) => made.folder === folder)?.exemption;
      if (exemption) throw badArguments(`${name} stays, because it is ${exemption}.`);
      return `Archived ${name} as ${await this.ledger.archive(folder)}.`;
    });
  }

  restore(name: string): Promise<string> {
    return this.alone(async () => {
      const made = await this.ledger.restore(name);
      if (!made) throw badArguments(`"${name}" is not archived; /curator list-archived shows what is.`);
      return `Restored ${made.name} to ${made.folder}.`;
    });
  }

  backUp(): Promise<string> {
    return this.alone(async () => (await loadBackups()).backUp(this.ledger));
  }

  rollBack(): Promise<string> {
    return this.alone(async () => (await loadBackups()).rollBack(this.ledger));
  }

  private async pass(isDry: boolean): Promise<string> {
    const stale = (await this.survey()).filter(
      (each) => each.isStale && each.idleDays < ARCHIVE_DAYS && !each.exemption,
    );
    const swept = await this.sweep(ARCHIVE_DAYS, isDry);
    if (!isDry) {
      await this.ledger.update((content) => {
        content.last_run_at = this.ledger.now();
        // Whatever later takes the place of a skill that was removed by hand is not the agent's.
        content.skills = content.skills.filter((made) => existsSync((made.archived ?? made).folder));
      });
    }
    return [swept, stale.length > 0 && `Stale: ${namesOf(stale)}.`].filter(Boolean).join(' ');
  }

  private async sweep(days: number, isDry: boolean): Promise<string> {
    const unused = (await this.survey()).filter((each) => each.idleDays >= days && !each.exemption && !each.isEdited);
    if (unused.length === 0) return '';
    if (isDry) return `Would archive: ${namesOf(unused)}.`;
    for (const { made } of unused) await this.ledger.archive(made.folder);
    return `Archived: ${namesOf(unused)}. /curator restore NAME brings one back.`;
  }
}

const namesOf = (usages: Usage[]) => usages.map(({ made }) => made.name).join(', ');
