import { print, warn } from '../output.js';
import { launchFolder } from '../options.js';
import { readDecisions } from '../../engine/store/decisions.js';
import { Permissions } from '../../engine/agent/approvals/permissions.js';
import { guardFor } from '../../engine/agent/turn/call-cover.js';
import { nameSome, SWITCHED_OFF } from '../../engine/agent/turn/checkpoints.js';
import { beyondUndo } from '../../engine/policy/situation.js';
import { CheckpointStore } from '../../engine/store/checkpoints/store.js';
import { messageOf } from '../../base/errors.js';
import { shortPath } from '../../base/paths.js';
import type { Config } from '../../config/config.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { reveal } from '../../base/sanitize.js';
import { findHome } from '../../config/home.js';
import { loadConfig } from './config.js';

const EXIT_CODES = { allow: 0, ask: 2, deny: 3 };

/** Judges a command as a session in this folder would. Nothing runs. */
export async function testCommand(command: string, { yolo }: { yolo?: boolean }): Promise<number> {
  const cwd = launchFolder();
  const config = await loadConfig();
  const permissions = new Permissions(config, cwd, warn);
  if (yolo) permissions.ownBypass = 'flag';
  const judged = await permissions.judge('terminal', { kind: 'command', command, cwd });
  const { paths, problem } = judged.sandboxed && !judged.frozen ? await foreseeCover(config, cwd) : guardFor([]);
  const verdict = problem ? beyondUndo(judged, problem) : judged;
  const readOnly = nameSome(paths.map((path) => shortPath(path, cwd)));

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
