// Git commands that change only the local repository and destroy nothing. An option that is not listed asks.
// Policy applies this to the command's text, and the sandbox again to the arguments that git really gets.
import { basename, dirname } from 'node:path';
import { ANY_RUN, matchTokens, type Token } from './glob.js';
import { splitGit } from './shell/programs/git-words.js';
import { has, type OptionSpec, parseOptions, spec, valuesFor } from './shell/programs/options.js';
import type { GitCall } from './situation.js';
import type { Arg } from './survey.js';

export interface LocalGit {
  /** Such as `commit` or `stash pop`. */
  verb: string;
  /** It puts files from the repository into the work tree, whichever they are. */
  checksOut: boolean;
  readsInput: boolean;
  /** It is signed if the settings say so. */
  maySign: boolean;
  /** The paths that it removes, moves or creates. */
  targets: Arg[];
}

const COMMITTING = 'no-edit no-gpg-sign signoff';
const PICKING = spec(
  'nxsm:X:',
  `${COMMITTING} no-commit mainline: strategy-option: allow-empty ff continue abort quit`,
);
const STASHING = spec('kpquSm:', 'keep-index no-keep-index patch quiet include-untracked staged message:');
const TRACKING = 'quiet track? no-track detach guess no-guess';

const VERBS = new Map<string, OptionSpec>(
  Object.entries({
    add: spec(
      'AfnNpuv',
      'all no-all force dry-run intent-to-add patch update verbose renormalize chmod: ignore-errors',
    ),
    rm: spec('nqr', 'cached dry-run quiet ignore-unmatch'),
    mv: spec('knv', 'dry-run verbose'),
    restore: spec('Sq', 'staged quiet'),
    reset: spec('qN', 'soft mixed quiet'),
    commit: spec(
      'ainoqsvm:F:C:',
      `${COMMITTING} all amend message: file: reuse-message: fixup: squash: author: date: reset-author allow-empty
       allow-empty-message no-verify verify quiet verbose only include trailer: cleanup: dry-run`,
    ),
    branch: spec('mqtu:', 'move quiet track? no-track set-upstream-to: unset-upstream'),
    tag: spec('am:F:', 'annotate message: file: no-sign cleanup:'),
    switch: spec('dqtc:', `${TRACKING} create:`),
    checkout: spec('qtb:', TRACKING),
    merge: spec(
      'nqvm:F:X:',
      `${COMMITTING} ff no-ff ff-only squash commit no-commit message: file: strategy-option: stat no-stat log? quiet
       verbose no-verify autostash allow-unrelated-histories continue abort quit`,
    ),
    rebase: spec(
      'qvX:',
      'onto: keep-base autosquash autostash no-autostash update-refs strategy-option: signoff no-gpg-sign no-verify quiet verbose continue abort quit',
    ),
    'cherry-pick': PICKING,
    revert: PICKING,
    'stash push': STASHING,
    'stash save': STASHING,
    'stash pop': spec('q', 'index quiet'),
    'stash apply': spec('q', 'index quiet'),
    'stash branch': spec(''),
    'worktree add': spec('dqb:', 'detach quiet track no-track checkout no-checkout guess-remote'),
  }),
);

const CHECKS_OUT = /^(switch|checkout|merge|rebase|cherry-pick|revert|stash .*|worktree add)$/;
const MAY_SIGN = /^(commit|tag|merge|rebase|cherry-pick|revert)$/;
const PLAIN_SETTING =
  /^(submodule\.recurse=false|user\.(name|email)=.*|(commit|tag)\.gpgsign=false|core\.editor=(true|:)|advice\.\w+=\w+)$/is;

/** Whether git may be given this variable by a command that nobody has vouched for. */
export function isPlainGitVariable(name: string, value: string): boolean {
  if (name === 'GIT_EDITOR' || name === 'GIT_SEQUENCE_EDITOR') return value === 'true' || value === ':';
  return /^(GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|GIT_MERGE_AUTOEDIT|GIT_TERMINAL_PROMPT|GIT_PAGER)$/.test(name);
}

export function asLocalGit(args: Arg[]): LocalGit | undefined {
  const { verb: first, rest: after, isPlain } = splitGit(args, PLAIN_SETTING);
  const isBareStash = first === 'stash' && (after[0]?.value ?? '-').startsWith('-');
  const isNested = !isBareStash && (first === 'stash' || first === 'worktree');
  const verb = isBareStash ? 'stash push' : isNested ? `${first} ${after[0]?.value}` : first;
  const options = VERBS.get(verb);
  if (!options || !isPlain || first.includes(' ')) return undefined;

  // A message may start with a dash, and what is not known is judged once it is.
  const rest = after.slice(Number(isNested)).map((arg, at, all) => {
    const isMessage =
      options.get('-m') === ':' && /^(-[a-z]*m|--message)$/.test(all[at - 1]?.value ?? '') && /\s/.test(arg.value);
    const standIn = /^--[\w-]+=/.exec(arg.value)?.[0] ?? '';
    return arg.known && !isMessage ? arg : { ...arg, value: `${standIn}text`, known: true };
  });
  const parsed = parseOptions(rest, options);
  const { operands } = parsed;
  if (parsed.problem || (verb === 'restore' && !has(parsed, '-S', '--staged'))) return undefined;
  if (verb === 'checkout' && (operands.length > 1 || rest.some(({ value }) => value === '--'))) return undefined;

  const removes = verb === 'mv' || (verb === 'rm' && !has(parsed, '--cached'));
  const targets = removes ? operands : verb === 'worktree add' ? operands.slice(0, 1) : [];
  if (targets.some((target) => !after.includes(target))) return undefined;
  const isUnsigned =
    has(parsed, '--no-gpg-sign', '--no-sign', '--ff-only', '--abort') ||
    args.some(({ value }) => /^\w+\.gpgsign=false$/i.test(value));
  return {
    verb,
    checksOut: CHECKS_OUT.test(verb),
    readsInput:
      has(parsed, '-p', '--patch') ||
      valuesFor(parsed, '-F', '--file').some(({ value }) => value === '-' || value === '/dev/stdin'),
    maySign: MAY_SIGN.test(verb) && !isUnsigned,
    targets,
  };
}

/** Names that the shell, a package manager or the system would look into. */
const LOOKED_INTO = /^(\..*|s?bin|node_modules|lib(rary)?|go)$/i;

/** A worktree may also go into a new folder beside the workspace, as is the custom. */
export function isBeside(workspace: string, path: string): boolean {
  return dirname(path) === dirname(workspace) && dirname(path) !== '/tmp' && !LOOKED_INTO.test(basename(path));
}

export function callOf(args: Arg[]): GitCall {
  return args.flatMap(({ value, known, many, glob, below, span }, at): GitCall => {
    if (glob && span === args[at - 1]?.span) return [];
    return [known && !glob && !below ? value : { any: many || glob || below ? 'many' : 'one' }];
  });
}

export function fitsCall(call: GitCall, words: string[]): boolean {
  const tokens = call.map((part): Token<string> =>
    typeof part === 'string' ? (word: string) => word === part : part.any === 'one' ? () => true : ANY_RUN,
  );
  return matchTokens<string>(tokens, words);
}
