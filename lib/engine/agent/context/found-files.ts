// The list of what was found, for `doctor` and /context.
import { homedir } from 'node:os';
import { countOf } from '../../../base/amounts.js';
import { shortPath, withTilde } from '../../../base/paths.js';
import { oneLine } from '../../../base/sanitize.js';
import { isClaudeSkill, problemsInSkill } from '../../project/claude/skills.js';
import type { Found } from '../../project/found.js';
import type { Permissions } from '../approvals/permissions.js';
import { estimateText } from './context-size.js';
import { standingInstructions } from './project-instructions.js';

const STATES: Record<Found['state'], string> = {
  used: 'used',
  waits: 'waits for trust',
  refused: 'not trusted',
  unused: 'not used',
  not_understood: 'not understood',
};

export async function findFiles(permissions: Permissions, cap: number): Promise<Found[]> {
  const { project, ignoresRules } = permissions;
  const { files, leftOut } = await standingInstructions(permissions, cap, 'quietly');
  const forbids = await permissions.readGuard('deny');
  const loaded = files.map(({ path, text, isClipped, problem }): Found => {
    const size = `${countOf(estimateText(text), 'token')}${isClipped ? ', cut to fit context_file_max_chars' : ''}`;
    const obstacle =
      (ignoresRules && `left out by ${permissions.isSafeMode ? '--safe-mode' : '--ignore-rules'}`) ||
      (forbids?.(path) && 'a rule forbids reading it');
    if (problem) return { path, kind: 'instructions', state: 'not_understood', reason: problem };
    return { path, kind: 'instructions', state: obstacle ? 'unused' : 'used', reason: obstacle || size };
  });
  const others = project.found.filter(({ kind, state }) => kind !== 'instructions' || state !== 'used');
  return [...loaded, ...(ignoresRules ? [] : leftOut), ...(await Promise.all(others.map(withProblems))).flat()];
}

/** A session's start only lists the skills. */
async function withProblems(found: Found): Promise<Found[]> {
  if (found.kind !== 'skill' || !isClaudeSkill(found.path)) return [found];
  const { problems, isUnusable } = await problemsInSkill(found.path);
  return [
    ...(isUnusable ? [] : [found]),
    ...problems.map((each): Found => ({ ...found, state: 'not_understood', ...each })),
  ];
}

/** The file, and what became of it. */
export function describeFound({ path, line, kind, state, reason }: Found, root: string): [string, string] {
  const place = `${withTilde(shortPath(path, root), homedir())}${line ? `:${line}` : ''}`;
  const isHalfUsed = kind === 'settings' && (state === 'waits' || state === 'refused');
  const why = isHalfUsed ? 'its deny and ask rules hold already' : reason?.replaceAll(`${root}/`, '');
  return [oneLine(place), oneLine(`${kind}, ${STATES[state]}${why ? `: ${why}` : ''}`)];
}
