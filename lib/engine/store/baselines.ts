// What a workspace held when a sandboxed command began. It is on disk until that command has been checked, so that
// every engine knows of it, and the check outlasts a kill.
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf } from '../../base/errors.js';
import { makePrivateFolder } from '../../base/folders.js';
import { jsonIn } from '../../base/json.js';
import type { Home } from '../../config/home.js';

const Paths = z.array(z.string());

const Baseline = z.object({
  version: z.literal(1),
  /** The process that ends the command if its engine is killed. */
  reaper: z.string().optional(),
  workspace: z.string(),
  userHome: z.string(),
  hermesHome: z.string(),
  sessionFolder: z.string(),
  /** Missing where no protected name can appear. */
  names: z.object({ reserved: Paths }).optional(),
  entries: z.array(z.object({ path: z.string(), identity: z.string(), linkTarget: z.string().optional() })),
  /** Start-up files and code of git's that were not there. */
  missing: Paths,
  /** The identities of the entries that were in use, and the states of the bare repositories. */
  repositories: z.array(z.string()),
  /** The protected paths that git has put in place since, with their fingerprints. */
  leftByGit: z.record(z.string(), z.string()),
  /** Set once it has been checked with nobody to tell. */
  notices: z.array(z.string()).optional(),
});
export type Baseline = z.infer<typeof Baseline>;

export const baselineFile = (home: Home, owner: string, number: number) =>
  join(home.baselines, `${owner}.${number}.json`);

export function listBaselines(home: Home): { file: string; owner: string }[] {
  try {
    return readdirSync(home.baselines).flatMap((name) => {
      const owner = /^(.+)\.\d+\.json$/.exec(name)?.[1];
      return owner ? { file: join(home.baselines, name), owner } : [];
    });
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** Missing once the command has been checked. */
export function readBaseline(file: string): Baseline | undefined {
  try {
    return Baseline.safeParse(jsonIn(readFileSync(file, 'utf8'))).data;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** It does not wait for the disk, which would cost each command milliseconds. */
export function writeBaseline(home: Home, file: string, baseline: Baseline): void {
  makePrivateFolder(home.baselines);
  writeFileSync(`${file}.tmp`, JSON.stringify(baseline), { mode: 0o600 });
  renameSync(`${file}.tmp`, file);
}
