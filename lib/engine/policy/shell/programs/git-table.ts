// Git's read-only subcommands, with the options that keep them so.
import { spec, type OptionSpec } from './options.js';

export interface GitReader {
  options: OptionSpec;
  /** It prints what files hold, and not only their names. */
  content?: boolean;
  /** With an operand it creates something, unless one of these options makes the operand a filter. */
  listsWith?: string[];
}

const DIFF = `
  patch no-patch unified? raw patch-with-stat patch-with-raw minimal patience histogram diff-algorithm: stat? stat-width:
  stat-count: compact-summary numstat shortstat dirstat? summary name-only name-status color? no-color color-moved?
  no-color-moved color-words? word-diff? word-diff-regex: no-renames check full-index binary abbrev? no-abbrev
  break-rewrites? find-renames? find-copies? find-copies-harder diff-filter: pickaxe-all pickaxe-regex relative? text
  ignore-cr-at-eol ignore-space-at-eol ignore-space-change ignore-all-space ignore-blank-lines ignore-matching-lines:
  inter-hunk-context: function-context exit-code quiet no-ext-diff no-textconv ignore-submodules? src-prefix: dst-prefix:
  no-prefix cached staged merge-base no-index cc diff-merges:`;

const REVISIONS = `
  oneline graph decorate? no-decorate source all branches? tags? remotes? glob: exclude: not max-count: skip: since:
  after: until: before: author: committer: grep: all-match invert-grep regexp-ignore-case extended-regexp fixed-strings
  perl-regexp merges no-merges min-parents: max-parents: first-parent follow reverse date-order author-date-order
  topo-order pretty? format? abbrev-commit no-abbrev-commit date: relative-date parents children left-right left-only
  right-only cherry cherry-mark cherry-pick boundary ancestry-path? full-history simplify-by-decoration simplify-merges
  no-walk? walk-reflogs merge count objects root full-diff no-notes notes? no-show-signature use-mailmap mailmap
  no-commit-id`;

const REFS =
  'contains? no-contains? merged? no-merged? points-at: sort: format: color? no-color column? no-column ignore-case';

const history: GitReader = {
  options: spec('#abcgimprstuwzEFPRWB?C?M?U?n:G:S:I:L:', DIFF + REVISIONS),
  content: true,
};
const names = (short: string, long: string, more: Partial<GitReader> = {}) => ({ options: spec(short, long), ...more });
const blame = names(
  'bcefklnpstwC?M?L:',
  'porcelain line-porcelain incremental root show-name show-number show-email date: abbrev? reverse ignore-rev: first-parent since: no-textconv',
  { content: true },
);
const FILTERS = ['-l', '--list', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at'];

export const GIT_READERS = new Map<string, GitReader>(
  Object.entries({
    log: history,
    show: history,
    diff: history,
    whatchanged: history,
    'diff-tree': history,
    'diff-index': history,
    'diff-files': history,
    'rev-list': history,
    reflog: { ...history, listsWith: [] },
    'reflog show': history,
    'stash list': history,
    'stash show': history,
    blame,
    annotate: blame,
    shortlog: names('#cens', `${REVISIONS} summary numbered email group:`),
    status: names(
      'bsvzu?',
      'short branch long porcelain? verbose untracked-files? ignored? ignore-submodules? show-stash ahead-behind no-ahead-behind renames no-renames column? no-column',
    ),
    branch: names('ailrv', `${REFS} all remotes list verbose show-current abbrev? no-abbrev`, { listsWith: FILTERS }),
    tag: names('iln?', `${REFS} list`, { listsWith: FILTERS }),
    remote: names('v', 'verbose', { listsWith: [] }),
    'remote get-url': names('', 'push all'),
    'worktree list': names('vz', 'porcelain verbose'),
    'submodule status': names('', 'cached recursive'),
    'ls-files': names(
      'cdikmostuvzx:X<',
      'cached deleted modified others ignored stage unmerged killed directory no-empty-directory eol exclude: exclude-standard error-unmatch full-name recurse-submodules abbrev? deduplicate format:',
    ),
    'ls-tree': names('dlrtz', 'long name-only name-status object-only full-name full-tree abbrev? format:'),
    'rev-parse': names(
      'q',
      `verify quiet short? abbrev-ref? symbolic symbolic-full-name show-toplevel show-prefix show-cdup git-dir git-path:
       git-common-dir absolute-git-dir is-inside-work-tree is-inside-git-dir is-bare-repository is-shallow-repository
       show-superproject-working-tree path-format: all branches? tags? remotes?`,
    ),
    'cat-file': names('epst', '', { content: true }),
    describe: names('', 'all tags contains abbrev? always long exact-match first-parent match: exclude: dirty?'),
    'merge-base': names('a', 'all octopus independent is-ancestor fork-point'),
    'name-rev': names('', 'name-only tags refs: always no-undefined'),
    'show-ref': names('dqs', 'head heads branches tags dereference hash? verify abbrev? quiet'),
    'for-each-ref': names('', `${REFS} count:`),
    'symbolic-ref': names('q', 'quiet short'),
    'check-ignore': names('nqvz', 'quiet verbose non-matching no-index'),
    'check-attr': names('az', 'all cached'),
    'count-objects': names('vH', 'verbose human-readable'),
    cherry: names('v', 'abbrev?'),
    version: names('', 'build-options'),
    config: names('lz', 'get get-all get-regexp list local show-origin show-scope name-only bool int null'),
    grep: names(
      '#acEFGhHiIlLnopPqrvwWzA:B:C:e:f<m:',
      `cached untracked text ignore-case word-regexp invert-match full-name extended-regexp basic-regexp perl-regexp
       fixed-strings line-number column files-with-matches name-only files-without-match only-matching count color?
       no-color break heading show-function function-context context: after-context: before-context: max-count:
       max-depth: and or not all-match quiet`,
      { content: true },
    ),
  }),
);
