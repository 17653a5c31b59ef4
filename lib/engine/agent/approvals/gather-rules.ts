import type { Config } from '../../../config/config.js';
import { ConfigError } from '../../../config/config-error.js';
import type { Settings } from '../../../config/settings.js';
import { messageOf } from '../../../base/errors.js';
import { escapeGlob } from '../../policy/glob.js';
import type { Project } from '../../project/project.js';
import { allowlistRules, type Effect, parseRule, type Rule } from '../../policy/rules.js';
import { blockedSites } from './blocked-sites.js';

const TIGHTENING: Effect[] = ['deny', 'ask'];
const EFFECTS: Effect[] = [...TIGHTENING, 'allow'];

export interface Grant {
  scope: 'session' | 'always';
  rule: string;
}

/** A project's ask and deny rules only tighten, so they hold whether or not it is trusted. */
export function gatherRules(config: Config, project: Project, grants: Grant[], folders: string[]): Rule[] {
  const projectEffects = project.offers.length > 0 && project.trust === 'trusted' ? EFFECTS : TIGHTENING;
  return [
    ...usersRules(config),
    ...allowlistRules(config.settings.command_allowlist),
    ...writtenRules(project.settings, projectEffects, 'project', project.configPath),
    ...claudeRules(project, folders),
    ...grants.flatMap(parseGrant),
  ];
}

/** `folders` are those of the workspace, in each of which a relative path is guarded. */
export function claudeRules(project: Project, folders: string[]): Rule[] {
  return project.claudePermissions.flatMap(({ file, mayLoosen }) =>
    file.rules.flatMap((rule): Rule[] => {
      if (rule.effect === 'allow') return mayLoosen ? [rule] : [];
      return inEachFolder(rule, folders);
    }),
  );
}

export function inEachFolder(rule: Rule, folders: string[]): Rule[] {
  if (!('pattern' in rule) || /^~?\//.test(rule.pattern)) return [rule];
  return folders.map((folder) => ({ ...rule, pattern: `${escapeGlob(folder)}/${rule.pattern}` }));
}

/** Where the work is not on this project, nothing that it or Claude Code's settings allow counts. */
export function rulesElsewhere(config: Config, project: Project, grants: Grant[], folders: string[]): Rule[] {
  return [
    ...usersRules(config),
    ...allowlistRules(config.settings.command_allowlist),
    ...tighteningRules(project.settings, project.configPath),
    ...claudeRules(project, folders).filter(({ effect }) => effect !== 'allow'),
    ...grants.flatMap(parseGrant),
  ];
}

export const tighteningRules = (settings: Settings, path: string) =>
  writtenRules(settings, TIGHTENING, 'project', path);

export function usersRules({ settings, saved, overrides }: Config): Rule[] {
  const sourceOf = (effect: Effect) =>
    settings[`approvals.${effect}`] === saved.settings[`approvals.${effect}`] ? 'config.yaml' : '--set';
  return [
    ...EFFECTS.flatMap((effect) => writtenRules(settings, [effect], sourceOf(effect), 'config.yaml')),
    ...blockedSites(settings, 'config.yaml'),
    ...overrides.layers.flatMap(({ allow, deny }) => [
      ...deny.map((rule) => parseRule(rule, 'deny', '--deny')),
      ...allow.map((rule) => parseRule(rule, 'allow', '--allow')),
    ]),
  ];
}

/** For `Config`, so that a bad rule is met when the file is read, and never leaves a gap in the rules. */
export function checkRules(settings: Settings, path: string, text: string): void {
  writtenRules(settings, EFFECTS, 'config.yaml', path, text);
  blockedSites(settings, path);
}

/** Throws if a project's rules cannot be read. */
export async function checkProjectRules(project: Project): Promise<void> {
  await project.readSettings();
  tighteningRules(project.settings, project.configPath);
}

function writtenRules(settings: Settings, effects: Effect[], source: string, path: string, fileText = ''): Rule[] {
  return effects.flatMap((effect) =>
    settings[`approvals.${effect}`].map((rule) => {
      try {
        return parseRule(rule, effect, source);
      } catch (error) {
        const line = fileText.split('\n').findIndex((candidate) => candidate.includes(rule)) + 1;
        throw new ConfigError(path, line || undefined, `approvals.${effect}: ${messageOf(error)}`);
      }
    }),
  );
}

function parseGrant({ scope, rule }: Grant): Rule[] {
  try {
    return [parseRule(rule, 'allow', `granted for ${scope === 'always' ? 'this project' : 'this session'}`)];
  } catch {
    // Spoiled by hand: it grants nothing, and /approvals still lists it for revoking.
    return [];
  }
}
