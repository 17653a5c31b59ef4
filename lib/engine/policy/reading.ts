// Rules against reading also hold where a call does not name the file: in a search, a diff or a log.
import { isWithin } from '../../base/paths.js';
import { anchor, covers, pathMatcher, type Restriction } from './matching.js';
import { Places } from './places.js';
import type { Rule } from './rules.js';
import type { Disclosure, Listing, Situation } from './situation.js';
import type { Risk, Survey } from './survey.js';

export interface Crossing extends Restriction {
  /** A file of the rule's that would be shown. Missing if that could not be told. */
  path?: string;
}

export const keyOf = (listing: Listing) => JSON.stringify(listing);

/** The rules whose files a call may show without naming them, and the listings that would tell for sure. */
export function crossings(rules: Rule[], survey: Survey): { crossed: Crossing[]; unlisted: Listing[] } {
  const { places, situation } = survey;
  const crossed: Crossing[] = [];
  const unlisted = new Map<string, Listing>();
  const changesRepository = survey.risks.some(({ kind }) => kind === 'repository');
  for (const rule of rules) {
    if (rule.kind !== 'read') continue;
    const { fixed, rest } = anchor(rule.pattern, places);
    const isAnywhere = rest !== '' || !rule.pattern.includes('/');
    const top = rule.pattern.includes('/') || rule.pattern === '~' ? places.resolve(fixed) : places.workspace;
    const matches = pathMatcher(rule.pattern, places);
    for (const { root, listing, shows, span } of survey.sweeps) {
      const overlaps = isWithin(root.toLowerCase(), top.toLowerCase()) || (isAnywhere && isWithin(top, root));
      if (!overlaps) continue;
      // After `git add`, `git diff --cached` shows what it does not show yet.
      const listings = listing.program === 'git' && changesRepository ? [listing, ...pendingIn(root)] : [listing];
      for (const each of listings) {
        const files = situation.listed?.get(keyOf(each));
        if (!files) unlisted.set(keyOf(each), each);
        const path = files?.find((file) => matches(file) && (shows?.(file) ?? true));
        if (!files || path) crossed.push({ rule, span, path });
      }
    }
  }
  return { crossed, unlisted: [...unlisted.values()] };
}

const pendingIn = (cwd: string): Listing[] => [
  { program: 'git', cwd, args: ['ls-files', '-z', '--modified', '--others', '--exclude-standard'] },
  { program: 'git', cwd, args: ['diff', '-z', '--name-only', '--cached'] },
];

/** For whoever goes through files itself: the first rule of these kinds that guards a path. */
export function readGuard(situation: Situation, effects: Rule['effect'][]) {
  const rules = situation.rules.flatMap((rule) => (rule.kind === 'read' && effects.includes(rule.effect) ? rule : []));
  const places = new Places(situation);
  const matchers = rules.map(({ pattern }) => pathMatcher(pattern, places));
  return (path: string): Rule | undefined => rules[matchers.findIndex((matches) => matches(path))];
}

/** What the rules and the user's answers say about reading, for the sandbox, which hides what would ask if named. */
export interface ReadRules {
  /** The same for as long as `paths`, `folders`, `guard` and `keeps` are. */
  key: string;
  /** What rules guard by name, and the folders below which their wildcards reach. */
  paths: string[];
  folders: string[];
  guard: (path: string) => Rule['effect'] | undefined;
  /** A rule denies changing it, or asks about that. */
  keeps: (path: string) => boolean;
  /** The user has let commands read it, although it would be hidden. */
  shows: (path: string) => boolean;
  /** Those of them that the user has named, which may lie in a hidden folder. */
  shown: string[];
}

export function readRules(situation: Situation): ReadRules {
  const places = new Places(situation);
  const all = situation.rules.flatMap((rule) => (rule.kind === 'read' ? rule : []));
  const against = all.filter(({ effect }) => effect !== 'allow');
  const [denies, asks] = [readGuard(situation, ['deny']), readGuard(situation, ['ask'])];
  const guard = (path: string) => (against.length > 0 ? (denies(path) ?? asks(path))?.effect : undefined);
  const anchors = against.map(({ pattern }) => ({ ...anchor(pattern, places), isAnywhere: !pattern.includes('/') }));
  const isWhole = ({ rest }: { rest: string }) => rest === '' || rest === '**';
  const folders = anchors.flatMap((each) =>
    each.isAnywhere ? places.workspace : isWhole(each) ? [] : places.resolve(each.fixed),
  );
  const isAllowed = (path: string) => {
    const risk: Risk = { kind: places.isCredential(path) ? 'credential' : 'outside-read', reason: '', path };
    return all.some((rule) => rule.effect === 'allow' && covers(rule, risk, '', places));
  };
  const shows = (path: string) => {
    if (!situation.unhidden?.size && all.length === against.length) return false;
    const real = places.resolve(path);
    const effects = [guard(path), guard(real)];
    if (effects.includes('deny')) return false;
    const isUnhidden = [...(situation.unhidden ?? [])].some(
      (each) => each === real || (guard(each) && isWithin(each, real)),
    );
    return isUnhidden || (!effects.includes('ask') && isAllowed(real));
  };
  const allowed = all.flatMap(({ effect, pattern }) =>
    effect === 'allow' ? places.resolve(anchor(pattern, places).fixed) : [],
  );
  const kept = situation.rules.flatMap((rule) =>
    rule.kind === 'write' && rule.effect !== 'allow' ? rule.pattern : [],
  );
  const keepers = kept.map((pattern) => pathMatcher(pattern, places));
  return {
    key: JSON.stringify([against.map(({ effect, pattern }) => [effect, pattern]), kept]),
    keeps: (path) => keepers.some((matches) => matches(path)),
    paths: anchors.filter(isWhole).map(({ fixed }) => fixed),
    folders: [...new Set(folders)],
    guard,
    shows,
    shown: [...(situation.unhidden ?? []), ...allowed].filter(shows),
  };
}

/** What the model gets to see if these risks are accepted. Only a call that does nothing but read is such a read. */
export function disclosureOf(accepted: Risk[], survey: Survey): Disclosure | undefined {
  const { risks, places, accesses, commands } = survey;
  const credentials = accepted.filter(({ kind }) => kind === 'credential');
  if (credentials.length === 0) return undefined;
  const paths = credentials.flatMap(({ path }) => path ?? []);
  const variables = credentials.flatMap(({ variable }) => variable ?? []);
  const readsNoOther = accesses.every(
    ({ paths: [, real], reach }) =>
      reach === 'names' || !places.kind(real) || (paths.includes(real) && reach !== 'tree'),
  );
  // `git show HEAD HEAD:.env` prints a whole commit too.
  const sweepsOthers =
    survey.sweeps.length > 0 && commands.some(({ args }) => args.some(({ value }) => value.includes(':')));
  const isSole = commands.length <= 1 && variables.length === 0 && accepted.length === risks.length;
  return { paths, variables, isWhole: isSole && readsNoOther && !sweepsOthers };
}
