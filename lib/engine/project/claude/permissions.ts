// What one of Claude Code's settings files allows and restricts.
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import { isRecord } from '../../../base/json.js';
import { expandTilde, isWithin, shortPath, withTilde } from '../../../base/paths.js';
import { realPathOf } from '../../../base/real-path.js';
import { reveal } from '../../../base/sanitize.js';
import { escapeGlob } from '../../policy/glob.js';
import type { Effect, Rule } from '../../policy/rules.js';
import type { Brought, Problem } from '../found.js';
import type { JsonDocument } from './json-file.js';
import type { ClaudePlace } from './places.js';
import { anyTool, translateRule } from './rules.js';
import { translateSandbox } from './sandbox.js';

const EFFECTS: Effect[] = ['deny', 'ask', 'allow'];
const KNOWN_PERMISSIONS = [...EFFECTS, 'additionalDirectories', 'defaultMode', 'disableBypassPermissionsMode'];
const KNOWN_KEYS = /^(\$schema|permissions|sandbox|disableAllHooks|disableSkillShellExecution)$/;
/** These are not read from a file that only restricts. */
const OTHER_KEYS = /^(claudeMdExcludes|hooks|enableAllProjectMcpServers|(en|dis)abledMcpjsonServers)$/;
const HOLDS_RULES = /^(permissions?|deny|ask)$/i;
const RESTRICTING_KEYS =
  /^(sandbox|hooks|ignorePatterns|allowManaged\w+|(allowed|denied|disabled)?Mcp\w*Servers|availableModels|disableBypass\w+|disallowedTools)$/i;
const MAY_RESTRICT = /\b(deny|den(y|ied)(Read|Write|Domains)|ask|PreToolUse|disableBypass\w+)\b|\\u|\0/i;

export class ClaudePermissions implements Brought {
  readonly kind = 'settings';
  readonly path: string;
  readonly offers: string[] = [];
  readonly problems: Problem[] = [];
  readonly isUnusable: boolean;
  /** Those that allow count only after trust. A relative pattern holds in each folder of the workspace. */
  readonly rules: Rule[] = [];
  readonly deniedSubagents: string[] = [];
  /** After trust, they are part of the workspace. */
  readonly folders: string[] = [];
  /** Whether it starts sessions in plan mode. Undefined if it names no mode. */
  plans: boolean | undefined;
  forbidsBypass = false;
  readonly forbidsShellInCommands: boolean;
  readonly disablesHooks: boolean | undefined;
  private readonly source: string;
  /** Claude Code does not read the shared settings of folders above, so they only tighten. */
  private readonly mayLoosen: boolean;

  constructor(
    private readonly file: JsonDocument,
    private readonly place: ClaudePlace,
  ) {
    const { path, broken, text, value } = file;
    const { owner, base, fence, workspace } = place;
    this.path = path;
    this.isUnusable = Boolean(broken);
    this.source = `Claude Code's ${withTilde(owner === 'project' ? shortPath(path, fence) : path, homedir())}`;
    const onlyRestricts = place.restrictingPaths?.includes(path);
    this.mayLoosen =
      !onlyRestricts &&
      (owner === 'user' || base === workspace || (base === fence && basename(path) !== 'settings.json'));
    this.forbidsShellInCommands = value.disableSkillShellExecution === true;
    this.disablesHooks = 'disableAllHooks' in value ? value.disableAllHooks === true : undefined;
    const { permissions = {} } = value;
    if (broken && (text === undefined || MAY_RESTRICT.test(text))) this.doubt(broken);
    else if (broken) this.problems.push(broken);
    else if (isRecord(permissions)) this.read(permissions);
    else if (permissions !== null) this.doubt({ line: file.lineOf('permissions'), reason: 'permissions is no object' });
    if (value.sandbox) this.readSandbox(value.sandbox);
    const isRead = (key: string) => KNOWN_KEYS.test(key) || (!onlyRestricts && OTHER_KEYS.test(key));
    for (const key of Object.keys(value).filter((each) => !isRead(each))) {
      const problem = { line: file.lineOf(key), reason: `${key} has no effect here` };
      if (HOLDS_RULES.test(key)) this.doubt(problem);
      else this.problems.push({ ...problem, isMinor: !RESTRICTING_KEYS.test(key) });
    }
    // A merge leaves these behind.
    for (const at of [[], ['permissions']])
      for (const key of file.repeatedIn?.(...at).filter((each) => HOLDS_RULES.test(each)) ?? [])
        this.doubt({ line: file.lineOf(...at, key), reason: `${key} is there twice` });
  }

  private read(permissions: Record<string, unknown>): void {
    this.forbidsBypass = Boolean(permissions['disableBypassPermissionsMode']);
    for (const effect of EFFECTS) if (effect !== 'allow' || this.mayLoosen) this.readRules(effect, permissions);
    if (this.mayLoosen) {
      for (const { text, line } of this.listAt('additionalDirectories', permissions)) this.addFolder(text, line);
      if (permissions['defaultMode'] !== undefined) this.readMode(permissions['defaultMode']);
    }
    for (const key of Object.keys(permissions).filter((each) => !KNOWN_PERMISSIONS.includes(each))) {
      const problem = { line: this.file.lineOf('permissions', key), reason: `permissions.${key} has no effect here` };
      if (/^(den|ask)/i.test(key)) this.doubt(problem);
      else this.problems.push({ ...problem, isMinor: key === 'disableAutoMode' });
    }
  }

  private readSandbox(value: unknown): void {
    const line = this.file.lineOf('sandbox');
    const sandbox = translateSandbox(value, this.place);
    if (!sandbox) return this.doubt({ line, reason: 'sandbox must be an object, and its paths and domains lists' });
    for (const target of sandbox.targets)
      this.rules.push({ ...target, written: target.text, effect: 'ask', source: this.source });
    for (const text of sandbox.unmet) this.problems.push({ line, reason: `${reveal(text)} has no effect here` });
    const reason = 'sandbox.enabled has no effect here: a command that you, a rule or --yolo allows is not confined';
    if (sandbox.isOn) this.problems.push({ line, reason });
  }

  private listAt(key: string, permissions: Record<string, unknown>) {
    const list = permissions[key] ?? [];
    const items: unknown[] = Array.isArray(list) ? list : [undefined];
    return items.flatMap((text, index) => {
      const line = () => this.file.lineOf('permissions', key, ...(Array.isArray(list) ? [index] : []));
      if (typeof text === 'string') return { text, line };
      const problem = { line: line(), reason: `permissions.${key} must be a list of texts` };
      if (key === 'deny' || key === 'ask') this.doubt(problem);
      else this.problems.push(problem);
      return [];
    });
  }

  private readRules(effect: Effect, permissions: Record<string, unknown>): void {
    const { owner, base, workspace } = this.place;
    const tops = owner === 'user' ? [base] : effect === 'allow' ? [workspace] : [...new Set([base, workspace])];
    const list = this.listAt(effect, permissions);
    // Without its exception, a rule would allow too much.
    const excepted = effect === 'allow' ? list.flatMap(({ text }) => /^\s*(\w+\()\s*!/.exec(text)?.[1] ?? []) : [];
    for (const { text: written, line } of list) {
      const { targets, problem, doubted, subagent } = translateRule(written, effect, { workspace, tops });
      const reason = `the ${effect} rule ${reveal(written)}: ${problem}`;
      if (problem && doubted && effect !== 'allow') this.doubt({ line: line(), reason }, doubted);
      else if (problem)
        this.problems.push({ line: line(), reason, isMinor: effect === 'allow' && (owner === 'user' || !doubted) });
      if (subagent) this.deniedSubagents.push(subagent);
      if (targets.length === 0 || excepted.some((start) => written.trim().startsWith(start))) continue;
      this.rules.push(...targets.map((target) => ({ text: written, ...target, written, effect, source: this.source })));
      if (effect === 'allow') this.offers.push(`Allow without asking: ${reveal(written)}`);
    }
  }

  private addFolder(named: string, line: () => number | undefined): void {
    const { workspace, fence, owner } = this.place;
    const path = resolve(workspace, expandTilde(named));
    if (!isFolder(path)) {
      this.problems.push({ line: line(), reason: `there is no folder ${reveal(named)}`, isMinor: true });
      return;
    }
    const folder = realPathOf(path);
    if (isWithin(workspace, folder)) return;
    this.folders.push(folder);
    this.offers.push(`Add to the workspace: ${reveal(owner === 'user' ? folder : shortPath(folder, fence))}`);
  }

  private readMode(mode: unknown): void {
    this.plans = mode === 'plan';
    if (mode === 'acceptEdits') {
      const [pattern, text] = [`${escapeGlob(this.place.workspace)}/**`, 'defaultMode: acceptEdits'];
      this.rules.push({ kind: 'write', pattern, effect: 'allow', text, source: this.source });
      this.offers.push(`Edit the workspace's files without asking (${text})`);
    } else if (mode !== 'plan' && mode !== 'default' && mode !== 'manual') {
      const reason = `defaultMode ${JSON.stringify(mode)} has no effect here; /approvals chooses the mode`;
      this.problems.push({ line: this.file.lineOf('permissions', 'defaultMode'), reason, isMinor: true });
    }
  }

  /** What might have been forbidden asks. */
  private doubt({ line, reason }: Problem, tool = anyTool): void {
    const outcome = tool === anyTool ? 'every call asks until it is mended' : 'each call of that tool asks';
    this.problems.push({ line, reason: `${reason}; ${outcome}` });
    const doubt = `${this.path}${line ? `, line ${line}` : ''} may forbid this, and is not understood: ${reason}.`;
    const text = 'not understood';
    this.rules.push({ kind: 'tool', tool, effect: 'ask', text, written: text, source: this.source, doubt });
  }
}
