import { unescape } from 'node:querystring';
import { isRecord, jsonIn } from '../../base/json.js';
import { expandTilde, isWithin } from '../../base/paths.js';
import type { Action } from './action.js';
import { confinedInUse } from './carried.js';
import { CONTAINED_BY_SANDBOX, gitCallsOf, isContained, isInSight, isLocalGit } from './containment.js';
import { escapeGlob } from './glob.js';
import { covers, restrictions, type Restriction } from './matching.js';
import { propose, proposeByHand } from './proposals.js';
import { type Crossing, crossings, disclosureOf, readGuard, readRules } from './reading.js';
import { describeRule, isHandWritten, outlastsBypass, parseRule, type Rule } from './rules.js';
import { surveyShell } from './shell/walk.js';
import type { Finding, Situation, Verdict } from './situation.js';
import { RISK_KINDS, Survey, type Risk } from './survey.js';
import { outsideWriteRoots } from './write-roots.js';

export interface Call {
  tool: string;
  action: Action;
}

const MAX_PROPOSALS = 6;
const GRAVE = new Set<string | undefined>(RISK_KINDS.slice(0, RISK_KINDS.indexOf('fetch')));

/** The one decision for every tool call. The strictest result wins: floor, deny, ask, allow. */
export function decide(call: Call, situation: Situation): Verdict {
  const { tool, action } = call;
  if (action.kind !== 'command') return weigh(call, surveyAction(action, situation, tool));
  const confined = Object.keys(situation.confined ?? {});
  const carrying = confined.length > 0 ? surveyAction(action, withConfined(situation), tool) : undefined;
  const used = carrying ? confinedInUse(action.command, confined, carrying, situation.env['PATH']) : [];
  if (used.length > 0) carrying?.flag('unresolved', `Uses ${used.join(', ')}, as an unasked command left it.`, {});
  // What needs none of them is judged without them, as it then runs if it leaves the sandbox unasked.
  const verdict =
    carrying && used.length > 0
      ? { ...weigh(call, carrying, false), proposals: [], rulesByHand: [] }
      : weigh(call, surveyAction(action, situation, tool));
  if (verdict.decision !== 'ask' || verdict.sandboxed) return verdict;
  const reasons = [
    confined.length > 0 && `Gets variables that unasked commands have set: ${confined.join(', ')}.`,
    action.keep && 'Goes on running after hermes-tui exits.',
  ];
  const findings = reasons.flatMap((reason) => (reason ? { reason, weight: 'grave' as const } : []));
  return { ...verdict, findings: [...verdict.findings, ...findings] };
}

export function mayConcern(action: Action, situation: Situation): boolean {
  const survey = surveyAction(action, situation, '');
  const text = action.kind === 'command' ? action.command : undefined;
  return (
    restrictions([...situation.rules], '', text, survey).length > 0 ||
    survey.risks.some(({ kind }) => kind === 'unresolved')
  );
}

function withConfined(situation: Situation): Situation {
  const entries = Object.entries({ ...situation.env, ...situation.confined });
  return {
    ...situation,
    env: Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, value]]))),
  };
}

function weigh({ tool, action }: Call, survey: Survey, rulesMayAllow = true): Verdict {
  const { situation } = survey;
  const { places } = survey;
  const risks = survey.risks.toSorted((a, b) => RISK_KINDS.indexOf(a.kind) - RISK_KINDS.indexOf(b.kind));
  const readOnly = risks.every(onlyReads);
  const rulesTo = (effect: Rule['effect']) => situation.rules.filter((rule) => rule.effect === effect);
  const askRules = rulesTo('ask').filter((rule) => !situation.bypass || outlastsBypass(rule));
  const { crossed, unlisted } = crossings([...rulesTo('deny'), ...askRules], survey);
  const verdict = (decision: Verdict['decision'], rule: string, findings: Finding[] = []): Verdict => ({
    decision,
    rule,
    findings: tidy(findings),
    destructive: risks.some(({ kind }) => kind === 'floor' || kind === 'destructive'),
    readOnly,
    sandboxed: false,
    proposals: [],
    ...(unlisted.length > 0 && { unlisted }),
  });
  const disclosing = (accepted: Risk[]) => {
    const disclosure = readOnly ? disclosureOf(accepted, survey) : undefined;
    return disclosure && { disclosure };
  };
  const text = action.kind === 'command' ? action.command : action.kind === 'input' ? action.text : undefined;

  const floor = risks.filter(({ kind }) => kind === 'floor');
  if (floor.length > 0) return verdict('deny', 'floor', floor);

  const denied = restrictions(rulesTo('deny'), tool, text, survey);
  if (denied[0]) return verdict('deny', describeRule(denied[0].rule), explain(denied, 'forbids this'));

  const strayed = outsideWriteRoots(tool, survey);
  if (strayed.length > 0) return verdict('deny', 'HERMES_WRITE_SAFE_ROOT', strayed);

  const unhide = (action.kind === 'command' && action.unhide) || [];
  const [against] = unhide.flatMap((path) => readGuard(situation, ['deny'])(path) ?? []);
  if (against) return verdict('deny', describeRule(against), explain([{ rule: against }], 'forbids this'));
  const isSealed = (path: string) => isWithin(places.resolve(situation.hermesHome), path) && !places.inWorkspace(path);
  if (unhide.some(isSealed)) return verdict('deny', 'unhide', [SEALED]);

  const planning = situation.mode === 'plan';
  const writesPlan = action.kind === 'write' && risks.every(({ path }) => path !== undefined && places.isPlan(path));
  if (planning && !readOnly && !writesPlan) {
    const mayTry =
      situation.sandboxAvailable &&
      action.kind === 'command' &&
      !action.leaveSandbox &&
      unhide.length + crossed.length + restrictions(rulesTo('ask'), tool, text, survey).length === 0 &&
      risks.every((risk) => isContained(risk, survey)) &&
      !survey.accesses.some(({ mode, paths }) => mode === 'write' && places.inWorkspace(paths[1]));
    if (!mayTry) return verdict('deny', 'plan', [PLAN_ONLY, ...risks]);
    return { ...verdict('allow', 'plan'), sandboxed: true, frozen: places.workspace };
  }
  if (planning && action.kind === 'remember') return verdict('deny', 'plan', [PLAN_ONLY]);
  const allowRules = rulesTo('allow').filter(({ kind }) => rulesMayAllow || kind === 'read');
  const asked = restrictions(askRules, tool, text, survey);
  const byRule = [...explain(asked, 'asks about this'), ...explainCrossed(crossed, survey)];
  const restriction = asked[0] ?? crossed[0];
  if (situation.bypass) {
    const forbidden = crossed.filter(({ rule }) => rule.effect === 'deny');
    if (forbidden[0])
      return verdict('deny', describeRule(forbidden[0].rule), [...explainCrossed(forbidden, survey), NARROW_IT]);
    if (restriction)
      return { ...verdict(planning ? 'deny' : 'ask', describeRule(restriction.rule), byRule), isGuarded: true };
    // A bypass says yes to a request for a secret, but is no wish to have one shown that a command happens to read.
    const meant = risks.filter(
      (risk) => action.kind === 'inspect' || allowRules.some((rule) => covers(rule, risk, tool, places)),
    );
    return { ...verdict('allow', 'bypass'), isBypassed: true, ...disclosing(meant) };
  }

  const used = new Set<Rule>();
  const whole = action.kind === 'command' ? action.command.trim() : undefined;
  const verbatim = allowRules.find((rule) => rule.kind === 'verbatim' && rule.command === whole && isHandWritten(rule));
  const uncovered = risks.filter((risk) => {
    const rule = verbatim ?? allowRules.find((each) => covers(each, risk, tool, places));
    if (rule) used.add(rule);
    return !rule;
  });
  const smart = situation.mode === 'smart';
  const sandbox = smart && situation.sandboxAvailable && action.kind === 'command';
  const unhiding = unhide.filter((path) => !situation.unhidden?.has(path) && !readRules(situation).shows(path));
  const isShown = ({ kind, path = '' }: Risk) =>
    (kind === 'credential' || kind === 'outside-read') && (unhide.includes(path) || situation.unhidden?.has(path));
  // What a rule allows runs outside, and where that is the only place for it, so does the rest of the command.
  const needsOutside = risks.some(
    (risk) => risk.kind === 'sign-in' || (risk.kind === 'repository' && !isLocalGit(risk)),
  );
  const staysInside = sandbox && !action.leaveSandbox;
  const uncontained = uncovered.filter((risk) => {
    if (action.kind === 'write') return !planning && !(smart && risk.kind === 'write');
    if (action.kind === 'input') return !(action.sandboxed && CONTAINED_BY_SANDBOX.has(risk.kind));
    return !(
      staysInside &&
      (isContained(risk, survey) || isInSight(risk, survey) || isLocalGit(risk) || (!readOnly && isShown(risk)))
    );
  });
  const open = needsOutside && uncontained.length === 0 ? uncovered : uncontained;

  if (restriction || open.length > 0) {
    if (planning) return verdict('deny', 'plan', [...byRule, ...open, PLAN_ASKS_NOTHING]);
    // The user has come to count on the sandbox, and what they approve runs outside it.
    const ask = (rule: string) => {
      const asking = { ...verdict('ask', rule, [...byRule, ...open]), ...disclosing(risks) };
      return sandbox ? { ...asking, findings: [...asking.findings, LEAVING] } : asking;
    };
    const isGuarded = [...asked, ...crossed].some(({ rule }) => outlastsBypass(rule));
    if (restriction) return { ...ask(describeRule(restriction.rule)), ...(isGuarded && { isGuarded }) };
    const leaving = sandbox && action.leaveSandbox;
    // A command that rules allow runs outside the sandbox, so they must cover all of it.
    const proposals =
      action.kind === 'input'
        ? []
        : action.kind === 'external'
          ? [`tool(${tool})`]
          : proposalsFor(uncovered, tool, survey);
    const byFolder = proposals.length > 0 && readOnly ? proposalsFor(uncovered, tool, survey, 'folder') : [];
    const byHand = () => {
      const rules = proposalsFor(uncovered, tool, survey, 'config');
      return rules.length > 0 || !whole ? rules : [`verbatim(${whole})`];
    };
    return {
      ...ask(leaving ? 'leave-sandbox' : (open[0]?.kind ?? 'program')),
      proposals,
      ...(byFolder.length > 0 && byFolder.join() !== proposals.join() && { folderProposals: byFolder }),
      ...(proposals.length === 0 && { rulesByHand: byHand() }),
    };
  }

  if (action.kind === 'remember') return verdict('allow', 'memory');
  if (uncovered.length === 0)
    return { ...verdict('allow', [...used].map(describeRule).join(', ') || 'read-only'), ...disclosing(risks) };
  if (action.kind === 'write') return verdict('allow', planning ? 'plan' : 'workspace-edit');
  const shows = unhiding.map((path): Finding => ({
    reason: `Lets sandboxed commands read ${places.show(path)} for the rest of this session. It may hold credentials.`,
    weight: 'grave',
  }));
  // What only reads gets no checkpoint, and another repository's settings could make its git run anything.
  const git = gitCallsOf(survey);
  const inside = { sandboxed: true, ...(git && { git }), ...(readOnly && { frozen: places.workspace }) };
  if (shows.length === 0) return { ...verdict('allow', 'sandbox'), ...inside };
  return { ...verdict('ask', 'unhide', shows), ...inside, rulesByHand: rulesToShow(unhiding, survey) };
}

function rulesToShow(paths: string[], survey: Survey): string[] {
  const { places, situation } = survey;
  const rules = paths.flatMap((path) => {
    const below = places.kind(path) === 'folder' ? '/**' : '';
    return asRule(`read(${escapeGlob(places.show(path))}${below})`, 'config') ?? [];
  });
  const { shows } = readRules({ ...situation, rules: [...situation.rules, ...rules] });
  return paths.every(shows) ? rules.map(({ text }) => text) : [];
}

const PLAN_ONLY = { reason: 'Plan mode allows only reading, and writing Markdown files under .hermes/plans/.' };
const PLAN_ASKS_NOTHING = { reason: 'Plan mode refuses whatever would need approval.' };
const PUBLISHES =
  'For the rest of this session, your browser and any other program on this machine can reach the sandboxed server.';
const NARROW_IT = { reason: 'Leave those files out of the command, or use search_files, which skips them.' };
const SEALED = { reason: 'The Hermes home is never shown to the sandbox. Ask with leave_sandbox instead.' };
const LEAVING: Finding = {
  reason: 'Would run outside the sandbox, with your network and all your files.',
  weight: 'grave',
};

function surveyAction(action: Action, situation: Situation, tool = ''): Survey {
  const survey = new Survey(situation);
  switch (action.kind) {
    case 'read':
      survey.read(
        action.path,
        survey.places.kind(action.path) === 'folder' ? 'tree' : 'content',
        {},
        action.skipsGuarded ? null : {},
      );
      break;
    case 'write':
      for (const path of action.paths) survey.write(path, {});
      for (const path of action.moved ?? []) survey.mention(path, {});
      break;
    case 'command':
      surveyShell(action.command, action.cwd, survey);
      break;
    case 'input':
      // What is typed into a shell is a command, though in a folder that we cannot know.
      if (/(^|[\s/])(ba|da|z|k|fi)?sh(\s+-\w+)*\s*$/.test(action.process)) {
        surveyShell(action.text.replaceAll('\r', '\n'), undefined, survey);
      }
      survey.flag('program', 'Types into a running program, which may act on it.', {});
      break;
    case 'external':
      if (!action.readOnly) survey.flag('program', `Runs in ${action.provider}, outside any sandbox.`, {});
      surveyArguments(jsonIn(action.arguments), SEARCHES.test(tool.replace(/^mcp__.+?__/, '')), survey);
      break;
    case 'fetch':
      survey.fetch(action.destinations, action.detour);
      break;
    case 'publish':
      // No rule answers for it.
      survey.flag('unresolved', PUBLISHES, {});
      break;
    case 'inspect':
      if (action.secret?.path) survey.read(action.secret.path, 'names', {});
      if (action.secret)
        survey.flag('credential', "Sends this secret to the model's provider.", {}, action.secret.path);
      break;
    case 'remember':
  }
  return survey;
}

const SEARCHES = /search|grep|find|read|query|pack/i;
const LONGEST_PATH = 1024;

/** We cannot know which of a foreign tool's arguments are paths, so each that names a file counts as read. */
function surveyArguments(value: unknown, searches: boolean, survey: Survey): void {
  if (Array.isArray(value) || isRecord(value))
    for (const each of Object.values(value)) surveyArguments(each, searches, survey);
  if (typeof value !== 'string' || !value || value.length > LONGEST_PATH || /[\0\n]/.test(value)) return;
  const { places } = survey;
  const named = expandTilde(
    value.startsWith('file://') ? unescape(value.replace(/^file:..[^/]*/, '')) : value,
    places.userHome,
  );
  const path = named.startsWith('/') ? named : `${places.workspace}/${named}`;
  survey.mention(path, {});
  if (searches) survey.sweep(places.resolve(path), {});
}

const onlyReads = ({ kind }: Risk) => kind === 'outside-read' || kind === 'credential' || kind === 'fetch';

function explain(found: Restriction[], verb: string): Finding[] {
  return found.map(({ rule, span, path }) => ({
    reason: rule.doubt ?? `The rule ${describeRule(rule)} ${verb}.`,
    span,
    path,
    weight: 'grave',
  }));
}

function explainCrossed(crossed: Crossing[], { places }: Survey): Finding[] {
  return crossed.map(({ rule, span, path }) => {
    const what = path ? `${places.show(path)}, which this may print from` : 'files that this may print from';
    return { reason: `The rule ${describeRule(rule)} guards ${what}.`, span, weight: 'grave' };
  });
}

function tidy(findings: (Finding & Partial<Risk>)[]): Finding[] {
  const explained = new Set(findings.filter((each) => each.kind === 'destructive').map(({ span }) => span?.join()));
  // That a destructive command is also not read-only goes without saying.
  const signing = new Set(findings.filter((each) => each.kind === 'sign-in').map(({ span }) => span?.join()));
  const telling = findings.filter(({ kind, span }) =>
    kind === 'program' || kind === 'repository'
      ? !explained.has(span?.join()) && !signing.has(span?.join())
      : kind !== 'sign-in' || !explained.has(span?.join()),
  );
  const distinct = new Map(
    telling.map(({ kind, reason, span, path, weight = GRAVE.has(kind) ? 'grave' : undefined }) => [
      `${span?.join()} ${path} ${reason}`,
      { reason, ...(span && { span }), ...(path && { path }), ...(weight && { weight }) },
    ]),
  );
  return [...distinct.values()];
}

/** Rules that cover every risk, or none: saving some of them would not stop the question. */
function proposalsFor(
  risks: Risk[],
  tool: string,
  survey: Survey,
  source: 'proposal' | 'folder' | 'config' = 'proposal',
): string[] {
  const { places } = survey;
  const rules: Rule[] = [];
  // Rules for commands come first, since an exact one also covers the paths that its command names.
  for (const risk of risks.toSorted((a, b) => Number(a.path !== undefined) - Number(b.path !== undefined))) {
    if (rules.some((rule) => covers(rule, risk, tool, places))) continue;
    const rule = asRule(
      source === 'config' ? proposeByHand(risk, tool, survey) : propose(risk, survey, source === 'folder'),
      source,
    );
    if (!rule || !covers(rule, risk, tool, places) || rules.length === MAX_PROPOSALS) return [];
    rules.push(rule);
  }
  return rules.map((rule) => rule.text);
}

function asRule(text: string | undefined, source: string): Rule | undefined {
  try {
    return text === undefined ? undefined : parseRule(text, 'allow', source);
  } catch {
    // Some file names, such as one made of spaces, cannot be spelled in a rule.
    return undefined;
  }
}
