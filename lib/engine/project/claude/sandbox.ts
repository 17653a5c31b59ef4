// The `sandbox` of Claude Code's settings. What it keeps from commands asks here, and is hidden from our sandbox.
import { resolve } from 'node:path';
import * as z from 'zod';
import { expandTilde, isWithin } from '../../../base/paths.js';
import { escapeGlob } from '../../policy/glob.js';
import { parseHostPattern } from '../../policy/hosts.js';
import type { Target } from '../../policy/rules.js';
import type { ClaudePlace } from './places.js';

const Texts = z.array(z.string().trim().min(1)).default([]);
const Sandbox = z.object({
  enabled: z.unknown().optional(),
  filesystem: z.object({ denyRead: Texts, allowRead: Texts, denyWrite: Texts }).prefault({}),
  network: z.object({ deniedDomains: Texts }).prefault({}),
});

interface SandboxRules {
  isOn: boolean;
  targets: (Target & { text: string })[];
  /** The entries that no rule of ours can stand for. */
  unmet: string[];
}

/** Undefined if it is not of the right form. */
export function translateSandbox(value: unknown, { owner, base, workspace }: ClaudePlace): SandboxRules | undefined {
  const { data } = Sandbox.safeParse(value);
  if (!data) return undefined;
  const { denyRead, allowRead, denyWrite } = data.filesystem;
  const found: SandboxRules = { isOn: data.enabled === true, targets: [], unmet: [] };
  const add = (text: string, target: Target | undefined) =>
    target ? found.targets.push({ ...target, text }) : found.unmet.push(text);
  const from = owner === 'managed' ? workspace : base;
  const locate = (path: string, start = from) => resolve(start, expandTilde(path));
  const patternOf = (path: string) => locate(path, escapeGlob(from));

  for (const path of denyRead) {
    // Our rules know no exceptions, and one for all of the home folder would ask at every read.
    const top = locate(path.replace(/\/\*\*$/, '/'));
    const isExcepted = [workspace, ...allowRead.map((each) => locate(each))].some((each) => isWithin(top, each));
    add(`sandbox.filesystem.denyRead ${path}`, isExcepted ? undefined : { kind: 'read', pattern: patternOf(path) });
  }
  for (const path of denyWrite)
    add(`sandbox.filesystem.denyWrite ${path}`, { kind: 'write', pattern: patternOf(path), isNamedOnly: true });
  for (const domain of data.network.deniedDomains) {
    const hosts = parseHostPattern(domain);
    add(`sandbox.network.deniedDomains ${domain}`, hosts && { kind: 'fetch', hosts });
  }
  return found;
}
