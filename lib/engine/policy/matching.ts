// Which rule speaks about which part of a call.
import { basename, join, resolve } from 'node:path';
import type { Preset } from '../../protocol/presets.js';
import { allowTexts, isDefinite, restrictTexts } from './command-text.js';
import { compilePathGlob, escapeGlob, hasWildcard, namesOf, unescapeGlob } from './glob.js';
import { allowsHost, restrictsHost } from './hosts.js';
import type { Places } from './places.js';
import { isWithin } from '../../base/paths.js';
import { isHandWritten, type Rule } from './rules.js';
import type { Span } from './situation.js';
import type { Access, Command, Risk, Survey } from './survey.js';

type PathRule = Extract<Rule, { pattern: string }>;

/** Splits a pattern into the absolute path before its first wildcard, and the rest. */
export function anchor(pattern: string, places: Places): { fixed: string; rest: string } {
  const inHome = /^~(\/|$)/.test(pattern);
  const names = namesOf(inHome ? pattern.slice(1) : pattern);
  if (pattern.endsWith('/')) names.push('**');
  const wild = names.findIndex(hasWildcard);
  const rest = wild < 0 ? [] : names.splice(wild);
  const base = inHome ? places.userHome : pattern.startsWith('/') ? '/' : places.workspace;
  return { fixed: resolve(base, unescapeGlob(names.join('/'))), rest: rest.join('/') };
}

function allowsPath(pattern: string, path: string, places: Places): boolean {
  const { fixed, rest } = anchor(pattern, places);
  // A project could point its own folders anywhere, so only links outside it are followed.
  const root = places.inReach(fixed) ? fixed : places.resolve(fixed);
  return compilePathGlob(join(escapeGlob(root), rest))(path);
}

/** Whether an ask or deny rule with this pattern speaks about a path. Quick enough for every file of a project. */
export function pathMatcher(pattern: string, places: Places): (path: string) => boolean {
  const { fixed, rest } = anchor(pattern, places);
  const globs = [...new Set([fixed, places.resolve(fixed)])].map((root) => join(escapeGlob(root), rest, '**'));
  if (!pattern.includes('/') && pattern !== '~') globs.push(`${escapeGlob(places.workspace)}/**/${pattern}/**`);
  const matchers = globs.map((glob) => {
    const matches = compilePathGlob(glob.toLowerCase());
    const literal = /[^*?[\]\\/]*(?=[*?/]*$)/.exec(glob.toLowerCase())?.[0] ?? '';
    return (path: string) => path.includes(literal) && matches(path);
  });
  return (path) => matchers.some((matches) => matches(path.toLowerCase()));
}

function restrictsPath({ pattern, isNamedOnly }: PathRule, access: Access, places: Places): boolean {
  if (access.paths.some(pathMatcher(pattern, places))) return true;
  // Removing or moving a folder changes all that is in it.
  return access.mode === 'write' && !isNamedOnly && reachesBelow(access, anchor(pattern, places).fixed, places);
}

function reachesBelow(access: Access, path: string, places: Places): boolean {
  return access.deep && isWithin(access.paths[1], path) && places.kind(path) !== undefined;
}

export const namesTool = (rule: Rule, tool: string) => 'tool' in rule && rule.tool?.(tool) === true;

export interface Restriction {
  rule: Rule;
  span?: Span | undefined;
  /** The file that the rule speaks about. */
  path?: string | undefined;
}

/** The deny or ask rules that apply to any part of a call. `text` is the whole command, if there is one. */
export function restrictions(rules: Rule[], tool: string, text: string | undefined, survey: Survey): Restriction[] {
  if (rules.length === 0) return [];
  const parts = survey.commands.map((command) => ({ command, texts: restrictTexts(command) }));
  return rules.flatMap((rule): Restriction[] => {
    if (namesTool(rule, tool)) return [{ rule }];
    if (rule.kind === 'tool') return [];
    if (rule.kind === 'verbatim') return text?.trim() === rule.command ? [{ rule, span: [0, text.length] }] : [];
    if (rule.kind === 'preset')
      return survey.commands.flatMap(({ presets, span }) => (presets?.includes(rule.preset) ? { rule, span } : []));
    if (rule.kind === 'fetch') {
      const isHit = survey.risks.some(({ destination }) => destination && restrictsHost(rule.hosts, destination));
      return isHit ? [{ rule }] : [];
    }
    if ('pattern' in rule) {
      const hit = survey.accesses.find((each) => each.mode === rule.kind && restrictsPath(rule, each, survey.places));
      return hit ? [{ rule, span: hit.span, path: hit.paths[1] }] : [];
    }
    const matches = (candidate: string, cwd?: string) =>
      rule.kind === 'command'
        ? rule.matches(candidate)
        : candidate.toLowerCase() === rule.command.toLowerCase() && (!rule.folder || rule.folder === cwd);
    const hit = parts.find(({ command, texts }) => texts.some((candidate) => matches(candidate, command.cwd)));
    if (hit) return [{ rule, span: hit.command.span }];
    return text !== undefined && matches(text.trim()) ? [{ rule, span: [0, text.length] }] : [];
  });
}

/** Whether an allow rule lifts one risk. */
export function covers(rule: Rule, risk: Risk, tool: string, places: Places): boolean {
  const { kind, path, command } = risk;
  if (kind === 'floor' || kind === 'opaque' || kind === 'unresolved') return false;
  if (rule.kind === 'fetch')
    return (
      (rule.onlyFor ?? tool) === tool && risk.destination !== undefined && allowsHost(rule.hosts, risk.destination)
    );
  if (risk.destination?.isPrivate) return false;
  const guarded = kind === 'credential' || kind === 'protected-write';
  if ('pattern' in rule) {
    const mode = kind === 'credential' || kind === 'outside-read' ? 'read' : 'write';
    if (path === undefined || rule.kind !== mode) return false;
    // A rule must name a guarded place itself: `write(**)` does not reach into `.git`.
    if (guarded && !(isHandWritten(rule) && places.protection(anchor(rule.pattern, places).fixed))) return false;
    return allowsPath(rule.pattern, path, places);
  }
  // A secret that lies in no file can only be allowed by the name of the tool that shows it.
  if (guarded)
    return path === undefined && tool === 'show_secret' && rule.text === `tool(${tool})` && isHandWritten(rule);
  if (namesTool(rule, tool) && kind !== 'destructive' && kind !== 'outside-write') return true;
  if (!command || rule.kind === 'tool') return false;
  if (rule.kind === 'preset') return presetsFor(risk).includes(rule.preset);
  if (rule.kind === 'exact') return coversExactly(rule, command, kind === 'destructive');
  if (rule.kind !== 'command' || !matchesGlob(rule, command)) return false;
  if (path === undefined) return kind !== 'destructive' || isHandWritten(rule);
  // `tail /var/log/*` names the place that it may reach; `tail *` names none.
  const named = rule.text.split(/\s+/).slice(1);
  return kind !== 'write' && named.some((word) => /^[/~]/.test(word) && allowsPath(word, path, places));
}

/** A preset speaks of what the program does, and not of the paths that it reaches or the variables set for it. */
export function presetsFor({ kind, command }: Risk): Preset[] {
  const isOfProgram = kind === 'program' || kind === 'repository' || kind === 'sign-in';
  return (isOfProgram && command?.settings.length === 0 && command.presets) || [];
}

function matchesGlob(rule: Extract<Rule, { kind: 'command' }>, command: Command): boolean {
  const spelledOut = command.settings.every(({ value }) => rule.text.includes(value.slice(0, value.indexOf('=') + 1)));
  // In `FOO=* make`, the star must not swallow another program.
  const sameProgram =
    command.settings.length === 0 || rule.text.split(/\s+/).some((word) => basename(word) === command.name);
  return spelledOut && sameProgram && allowTexts(command).some(rule.matches);
}

function coversExactly(rule: Extract<Rule, { kind: 'exact' }>, inner: Command, destructive: boolean): boolean {
  if (destructive && !rule.folder && !isHandWritten(rule)) return false;
  for (let command: Command | undefined = inner; command && isDefinite(command); command = command.parent) {
    if ((!rule.folder || rule.folder === command.cwd) && allowTexts(command).includes(rule.command)) return true;
  }
  return false;
}
