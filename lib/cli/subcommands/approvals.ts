import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { jsonIn } from '../../base/json.js';
import { reasonsOf } from '../../engine/agent/approvals/approval-request.js';
import { print, warn } from '../output.js';
import { launchFolder } from '../options.js';
import { readDecisions } from '../../engine/store/decisions.js';
import { Permissions } from '../../engine/agent/approvals/permissions.js';
import { guardFor } from '../../engine/agent/turn/call-cover.js';
import { nameSome, SWITCHED_OFF } from '../../engine/agent/turn/checkpoints.js';
import { beyondUndo } from '../../engine/policy/situation.js';
import { CheckpointStore } from '../../engine/store/checkpoints/store.js';
import { messageOf, UsageError } from '../../base/errors.js';
import { shortPath } from '../../base/paths.js';
import type { Config } from '../../config/config.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { reveal } from '../../base/sanitize.js';
import { findHome } from '../../config/home.js';
import { loadConfig } from './config.js';

const EXIT_CODES = { allow: 0, ask: 2, deny: 3 };

const BatchLine = z.object({ command: z.string(), cwd: z.string().nullish() });

interface TestOptions {
  yolo?: boolean;
  addDir?: string[];
  batch?: boolean;
  remember?: boolean;
}

/** Judges commands as a session in this folder would. Nothing runs, and nothing is saved. */
export async function test(command: string | undefined, options: TestOptions): Promise<number> {
  if (Boolean(options.batch) === (command !== undefined)) throw new UsageError('Give either a command or --batch.');
  if (options.remember && !options.batch) throw new UsageError('--remember goes with --batch.');
  const trial = new Trial(await loadConfig(), launchFolder());
  if (options.yolo) trial.permissions.ownBypass = 'flag';
  for (const folder of options.addDir ?? []) trial.permissions.addFolder(folder, trial.workspace);
  return command === undefined ? testBatch(trial, options) : testCommand(command, trial);
}

class Trial {
  readonly permissions: Permissions;
  private cover: ReturnType<typeof foreseeCover> | undefined;

  constructor(
    private readonly config: Config,
    readonly workspace: string,
  ) {
    this.permissions = new Permissions(config, workspace, warn);
  }

  async judge(command: string, folder = '.') {
    const judged = await this.permissions.judge('terminal', {
      kind: 'command',
      command,
      cwd: resolve(this.workspace, folder),
    });
    const needsCover = judged.sandboxed && !judged.frozen;
    const { paths, problem } = needsCover
      ? await (this.cover ??= foreseeCover(this.config, this.workspace))
      : guardFor([]);
    return { verdict: problem ? beyondUndo(judged, problem) : judged, paths };
  }
}

/** Each line that is not blank gets one line back, so a bad one does not shift the rest. */
async function testBatch(trial: Trial, { remember }: TestOptions): Promise<number> {
  let number = 0;
  let exitCode = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    number++;
    if (!line.trim()) continue;
    const { data } = BatchLine.safeParse(jsonIn(line.trim()));
    if (!data) {
      print(JSON.stringify({ error: `Line ${number} is not JSON of the form {"command": "…"}.` }));
      exitCode = 1;
      continue;
    }
    const { verdict } = await trial.judge(data.command, data.cwd ?? undefined);
    const { decision, sandboxed, rule, proposals } = verdict;
    print(JSON.stringify({ decision, sandboxed, rule, reason: reasonsOf(verdict) || rule, rules: proposals }));
    if (remember && decision === 'ask') await trial.permissions.grants.add('session', proposals);
  }
  return exitCode;
}

async function testCommand(command: string, trial: Trial): Promise<number> {
  const { permissions, workspace } = trial;
  const { verdict, paths } = await trial.judge(command);
  const readOnly = nameSome(paths.map((path) => shortPath(path, workspace)));

  const traits = [verdict.sandboxed && 'in the sandbox', verdict.destructive && 'destructive'].filter(Boolean);
  const mode = permissions.bypass ? `asking switched off by ${permissions.bypass}` : `mode ${permissions.mode}`;
  const lines = [
    `${[verdict.decision, ...traits].join(', ')} (${verdict.rule}; ${mode})`,
    ...verdict.findings.map(({ reason, span }) => `  ${span ? `${command.slice(...span)}: ` : ''}${reason}`),
    ...(readOnly ? [`  No checkpoint holds ${readOnly}, so the command cannot change that.`] : []),
    ...(verdict.decision === 'ask' ? verdict.proposals.map((rule) => `  This rule would allow it: ${rule}`) : []),
  ];
  print(reveal(lines.join('\n')));
  return EXIT_CODES[verdict.decision];
}

async function foreseeCover({ home, settings }: Config, workspace: string): Promise<ReturnType<typeof guardFor>> {
  try {
    if (!settings['checkpoints.enabled']) throw new Error(SWITCHED_OFF);
    const store = await CheckpointStore.open(home, workspace, () => settings);
    return guardFor(await store.foresee(new AbortController().signal));
  } catch (error) {
    return { paths: [], problem: messageOf(error) };
  }
}

export function showDecisions(lines: number, { json }: { json?: boolean }): void {
  const { decisions, unreadable } = readDecisions(findHome());
  if (unreadable > 0) warn(`Left out ${countOf(unreadable, 'line')}, damaged or from a newer version.`);
  const latest = decisions.slice(-lines);
  if (json) return latest.forEach((decision) => print(JSON.stringify(decision)));
  const rows = latest.map(({ at, outcome, by, rule, asker, tool, subject, note }) => [
    new Date(at).toLocaleString('sv'),
    outcome,
    `by ${by}`,
    reveal(`${asker}, ${tool}: ${subject}  [${rule}${note ? `; ${note}` : ''}]`).replaceAll('\n', '\\n'),
  ]);
  print(columns(rows) || 'No decision has been made yet.');
}
