// Which commands a `preset(NAME)` rule covers. An option that is not listed puts a command outside its preset.
import { basename } from 'node:path';
import { isPreset, type Preset } from '../../../../protocol/presets.js';
import { commandGlob, isCheck, onlyChecks } from '../../command-glob.js';
import { pathOf, valuesOf, type Arg, type Command, type Survey } from '../../survey.js';
import { splitGit } from './git-words.js';
import { scan } from './operands.js';
import { has, parseOptions, spec, valuesFor } from './options.js';
import { jqOnlyPrints, sedOnlyPrints } from './small-languages.js';

const GH_READS =
  /^(pr (view|list|diff|checks|status)|issue (view|list|status)|run (view|list|watch)|(repo|release|workflow) (view|list)|(label|cache) list|search (code|commits|issues|prs|repos)|auth status)$/;
const GH_OPTIONS = spec(
  'cvR:q:L:s:b:B:H:A:a:l:S:u:e:j:i:',
  `repo: json: jq: template: limit: state: branch: base: head: author: assignee: label: search: user: event: job: status:
   workflow: commit: created: milestone: mention: owner: language: sort: order: attempt: interval: color: ref: comments
   log log-failed exit-status verbose watch fail-fast required name-only patch draft all yaml compact merged`,
);
const GH_API_OPTIONS = spec(
  'iq:X:f:F:H:',
  'include paginate slurp silent jq: template: method: field: raw-field: header: cache:',
);
const FETCH_OPTIONS = spec(
  'npqtvj:',
  'all multiple prune tags no-tags quiet verbose dry-run depth: deepen: unshallow jobs: no-recurse-submodules heads branches refs symref exit-code',
);
const FILE_OPTIONS = new Map([
  ['mkdir', spec('pv', 'parents verbose')],
  ['rmdir', spec('pv', 'parents verbose ignore-fail-on-non-empty')],
  ['mv', spec('fnv', 'force no-clobber verbose')],
  ['cp', spec('afnprRv', 'archive force no-clobber recursive verbose')],
  ['sed', spec('nErsze:i?', 'quiet regexp-extended expression: in-place?')],
]);

/** `isGenuine` says that the program is the installed one of its name. */
export function presetsOf(command: Command, isGenuine: boolean, survey: Survey): Preset[] {
  const { name, args } = command;
  const glob = commandGlob(command) ?? '';
  if (isCheck(glob)) return onlyChecks(command, glob) && staysInProject(command, survey) ? ['project-checks'] : [];
  if (!isGenuine) return [];
  if (name === 'gh') return ghOnlyReads(args) ? ['gh-read'] : [];
  if (name === 'git') return onlyFetches(command, survey) ? ['git-fetch'] : [];
  const preset = `workspace-${name}`;
  return FILE_OPTIONS.has(name) && isPreset(preset) && keepsToWorkspace(command, survey)
    ? [preset, 'workspace-files']
    : [];
}

/** Neither its folder nor an argument leads to another project's code or files. A report may go to /tmp. */
function staysInProject({ args, cwd }: Command, { places }: Survey): boolean {
  const isNear = (path: string | undefined) => path !== undefined && places.inReach(places.resolve(path));
  return (
    isNear(cwd) &&
    args.every(({ value }) => {
      const named = value.replace(/^(-[\w-]+=|-[a-zA-Z](?=[/.]))/, '');
      if (!/^\/|(^|\/)\.\.(\/|$)/.test(named)) return true;
      const path = places.resolve(pathOf({ value: named, known: true }, cwd) ?? '/');
      // What does not exist is a pattern or a file to be made, and no code.
      return (
        isNear(path) ||
        path === '/dev/null' ||
        (!places.kind(path) && /^(\/private)?\/tmp\/[^/]*$|^\/[^/]*$/.test(path))
      );
    })
  );
}

function ghOnlyReads(args: Arg[]): boolean {
  const isApi = args[0]?.value === 'api';
  if (!isApi && !GH_READS.test(valuesOf(args.slice(0, 2)).join(' '))) return false;
  const parsed = parseOptions(args.slice(isApi ? 1 : 2), isApi ? GH_API_OPTIONS : GH_OPTIONS);
  const given = (...names: string[]) => valuesOf(valuesFor(parsed, ...names));
  const operands = valuesOf(parsed.operands);
  if (parsed.problem || args.some(({ known }) => !known) || !given('-q', '--jq').every(jqOnlyPrints)) return false;
  const namesHost = (word: string) =>
    /:\/\/|@.*:|^[^/]*\.[^/]*\/.*\//.test(word) && !word.startsWith('https://github.com/');
  if (operands.some(namesHost) || !given('-R', '--repo').every((repo) => /^[\w-]+\/[\w.-]+$/.test(repo))) return false;
  if (!isApi) return true;

  const fields = given('-f', '-F', '--field', '--raw-field');
  const methods = given('-X', '--method');
  if (fields.some((field) => field.includes('=@'))) return false;
  if (!given('-H', '--header').every((header) => /^(accept|x-github-api-version):/i.test(header))) return false;
  if (operands[0] === 'graphql') return methods.length === 0 && !fields.some((field) => /mutation/i.test(field));
  // With a field and no method, gh sends a POST.
  return methods.length > 0 ? methods.every((method) => /^get$/i.test(method)) : fields.length === 0;
}

function onlyFetches({ args, cwd }: Command, { places }: Survey): boolean {
  const { verb, rest, folders, isPlain } = splitGit(args);
  if (!isPlain || (verb !== 'fetch' && verb !== 'ls-remote') || args.some(({ known }) => !known)) return false;
  const parsed = parseOptions(rest, FETCH_OPTIONS);
  const folder = folders.reduce((from, next) => pathOf(next, from), cwd);
  // Git takes a name that no remote has for a folder.
  const isRemote = ({ value }: Arg) => /^\w[\w.-]*$/.test(value) && !places.kind(`${folder}/${value}`);
  const remotes = has(parsed, '--multiple') ? parsed.operands : parsed.operands.slice(0, 1);
  // After a colon comes a local branch to overwrite.
  const setsBranch = parsed.operands.some(({ value }) => value.includes(':'));
  return !parsed.problem && folder !== undefined && remotes.every(isRemote) && !setsBranch;
}

function keepsToWorkspace(command: Command, survey: Survey): boolean {
  const { name, args, cwd } = command;
  const { places } = survey;
  const parsed = parseOptions(args, FILE_OPTIONS.get(name) ?? spec(''));
  const files = name === 'sed' ? filesOfSed(args, parsed, survey.situation.platform) : parsed.operands;
  if (parsed.problem || !files) return false;
  const isOrdinary = (path: string) => places.inWorkspace(path) && !places.protection(path);
  return files.every((file) => {
    const path = pathOf(file, cwd);
    if (path === undefined || file.below || !isOrdinary(places.resolve(path))) return false;
    if (name !== 'cp' && name !== 'mv') return true;
    // A folder takes along, or receives, more than the command names.
    const taken = files.slice(0, -1).map(({ value }) => basename(value));
    const isTarget = file === files.at(-1);
    if (
      isTarget &&
      (name === 'mv' || taken.every((each) => each !== '.' && !places.kind(`${places.resolve(path)}/${each}`)))
    )
      return true;
    let isPlain = true;
    const visit = (below: string, _: string, kind: string) => (isPlain &&= kind !== 'link' && isOrdinary(below));
    return scan(file, command, survey, visit) && isPlain;
  });
}

/** Undefined unless it edits them in place, by a script that touches nothing else. */
function filesOfSed(
  args: Arg[],
  parsed: ReturnType<typeof parseOptions>,
  platform: string = process.platform,
): Arg[] | undefined {
  const bare = args.findIndex(({ value }) => /^-[a-zA-Z]*i$/.test(value));
  // On macOS the next word is the suffix of the backup.
  const suffix = bare >= 0 && args[bare + 1]?.value === '' ? args[bare + 1] : undefined;
  if (!has(parsed, '-i', '--in-place') || (platform === 'darwin' && bare >= 0 && !suffix)) return undefined;
  if (!valuesFor(parsed, '-i', '--in-place').every(({ value }) => /^\.(bak|orig|tmp)$/.test(value))) return undefined;
  const operands = parsed.operands.filter((arg) => arg !== suffix);
  const given = valuesFor(parsed, '-e', '--expression');
  const scripts = given.length > 0 ? given : operands.splice(0, 1);
  const isPlain = scripts.every(({ known, many }) => known && !many) && sedOnlyPrints(valuesOf(scripts).join('\n'));
  return isPlain ? operands : undefined;
}
