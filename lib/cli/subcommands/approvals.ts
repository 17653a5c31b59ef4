import { print, warn } from '../output.js';
import { launchFolder } from '../options.js';
import { readDecisions } from '../../engine/store/decisions.js';
import { Permissions } from '../../engine/agent/approvals/permissions.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { reveal } from '../../base/sanitize.js';
import { findHome } from '../../config/home.js';
import { loadConfig } from './config.js';

const EXIT_CODES = { allow: 0, ask: 2, deny: 3 };

/** Judges a command as a session in this folder would. Nothing runs. */
export async function testCommand(command: string, { yolo }: { yolo?: boolean }): Promise<number> {
  const cwd = launchFolder();
  const permissions = new Permissions(await loadConfig(), cwd, warn);
  if (yolo) permissions.ownBypass = 'flag';
  const verdict = await permissions.judge('terminal', { kind: 'command', command, cwd });

  const traits = [verdict.sandboxed && 'in the sandbox', verdict.destructive && 'destructive'].filter(Boolean);
  const mode = permissions.bypass ? `asking switched off by ${permissions.bypass}` : `mode ${permissions.mode}`;
  const lines = [
    `${[verdict.decision, ...traits].join(', ')} (${verdict.rule}; ${mode})`,
    ...verdict.findings.map(({ reason, span }) => `  ${span ? `${command.slice(...span)}: ` : ''}${reason}`),
    ...(verdict.decision === 'ask' ? verdict.proposals.map((rule) => `  This rule would allow it: ${rule}`) : []),
  ];
  print(reveal(lines.join('\n')));
  return EXIT_CODES[verdict.decision];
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
