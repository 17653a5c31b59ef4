// What Hermes Agent keeps in the same home. Nothing here fails, since we work without it.
import { existsSync } from 'node:fs';
import { countOf } from '../../base/amounts.js';
import { messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { Home } from '../../config/home.js';
import { cronFile } from '../../engine/features/cron/store.js';
import { readHermesJobs } from '../../engine/store/hermes/cron-jobs.js';
import { withHermesSessions } from '../../engine/store/hermes/sessions.js';
import { warn } from '../output.js';
import { type Finding, finding } from './finding.js';

export async function checkHermes(home: Home): Promise<Finding[]> {
  const checks = [
    [home.hermesSessions, describeSessions],
    [home.hermesJobs, describeJobs],
  ] as const;
  const findings: Finding[] = [];
  for (const [path, describe] of checks.filter(([file]) => existsSync(file))) {
    try {
      findings.push(finding('ok', 'Hermes', `${path}: ${await describe(home)}`));
    } catch (error) {
      findings.push(finding('warn', 'Hermes', messageOf(error)));
    }
  }
  return findings;
}

async function describeSessions(home: Home): Promise<string> {
  const all = await withHermesSessions(home, (hermes) => hermes.all());
  const copied = all.filter(({ isCopied }) => isCopied).length;
  return `${countOf(all.length, 'conversation')}, used for lists, searches and -r; ${copied} copied.`;
}

function describeJobs(home: Home): string {
  const theirs = readHermesJobs(home);
  const ids = new Set<unknown>(
    cronFile(home, warn)
      .read()
      .jobs.map(({ id }) => id),
  );
  const imported = theirs.filter((job) => isRecord(job) && ids.has(job.id)).length;
  const rest =
    imported < theirs.length ? ' The others do not run here; "hermes-tui cron import" copies them, paused.' : '';
  return `${countOf(theirs.length, 'cron job')}, ${imported} imported.${rest}`;
}
