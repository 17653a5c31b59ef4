// Loads CLAUDE.md and its kin, rules and imports, as far as each may be sent to the model.
import { basename, relative } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import { compilePathGlob } from '../../policy/glob.js';
import { isProse } from '../../policy/protected-paths.js';
import {
  type InstructionText,
  MOST_HOPS,
  readInstructionText,
  realFileOf,
  textIfReadable,
} from '../../workspace/instruction-files.js';
import { type ContextFile, fitted, type Gathering, unread } from '../context-file.js';
import { type Found, STATE_UNDER } from '../found.js';
import { expandBraces, fromGitignore } from './path-patterns.js';

/** Together they take at most as much as this many files of the greatest length. */
const MOST_CAPS = 4;

export interface ClaudeFile {
  path: string;
  /** Where the patterns of its `paths` start. */
  base: string;
  isUsers?: boolean;
}

/** A rule with `paths` loads only if one of the `touched` files matches. */
export async function loadClaudeFiles(files: ClaudeFile[], gathering: Gathering, cap: number, touched: string[]) {
  const { sources, leftOut, root } = gathering;
  const followed = new Set<string>();
  let room = cap * MOST_CAPS;

  async function load(path: string, top: ClaudeFile, hops: number): Promise<void> {
    const leave = (state: Found['state'], reason: string, isMinor = false) =>
      void leftOut.push({ path, kind: 'instructions', state, reason, isMinor });
    const real = realFileOf(path);
    if (!real) return;
    if (followed.has(real)) return void gathering.isRepeat(path, real);
    const excludes = top.isUsers ? [] : sources.excludes.flatMap(expandBraces);
    if (excludes.some((glob) => compilePathGlob(glob)(path))) return leave('unused', 'claudeMdExcludes names it', true);
    if ([path, real].some(sources.isCredential)) return leave('unused', 'it may hold credentials');
    if (hops === 0 && !isProse(real)) return leave('unused', 'it is a link to something that is no document');
    if (hops > MOST_HOPS) return leave('unused', `it is more than ${MOST_HOPS} imports deep`);
    const obstacle = await sources.obstacleTo([path, real], hops > 0);
    if (obstacle) return leave('unused', obstacle);
    const trust = top.isUsers || isWithin(root, real) ? 'trusted' : sources.trustInOutside(real);
    if (trust !== 'trusted') return leave(STATE_UNDER[trust], 'it lies outside the project', trust === 'refused');
    if (isProse(real) && [...new Set([path, real])].some((each) => gathering.holdsBack(each))) return;

    let read: InstructionText;
    try {
      read = readInstructionText(real);
    } catch (error) {
      return void gathering.files.push(unread(path, error));
    }
    if (read.whole.includes('\0')) return leave('unused', 'it is not text');
    const { body, scope, covers } = hops === 0 ? await asRule(path, read) : unscoped(read);
    if (scope.length > 0 && !covers(touched, top.base)) return leave('used', `for ${scope.join(', ')}`, true);
    followed.add(real);
    if (body.trim() && !gathering.isRepeat(path, real, read.whole)) {
      const role = !isProse(real) ? 'reference' : top.isUsers ? 'users' : undefined;
      const file: ContextFile = {
        ...fitted(path, body, cap, read.warning),
        role,
        isShared: hops > 0 || scope.length > 0,
      };
      if (file.text.length > room)
        return leave('unused', `the files before it fill ${MOST_CAPS} times context_file_max_chars`);
      room -= file.text.length;
      gathering.add(file, real, read.whole);
    }
    for (const { path: imported, line } of read.imports) {
      if (realFileOf(imported)) await load(imported, top, hops + 1);
      // Anything else is more likely a name, such as @types/node.
      else if (isProse(imported))
        leftOut.push({
          path,
          kind: 'instructions',
          state: 'not_understood',
          line,
          reason: `there is no ${imported}`,
          isMinor: true,
        });
    }
  }

  for (const file of files) await load(file.path, file, 0);
}

/** Runs after every call, so it sorts them without the checks that loading makes. */
export async function sortByScope(files: ClaudeFile[], touched: string[]) {
  const always: ClaudeFile[] = [];
  const called: ClaudeFile[] = [];
  for (const file of files) {
    const real = realFileOf(file.path);
    const read = real && isProse(real) ? textIfReadable(real) : undefined;
    const rule = read && (await asRule(file.path, read));
    if (!rule?.scope.length) always.push(file);
    else if (rule.covers(touched, file.base)) called.push(file);
  }
  return { always, called };
}

interface ScopedText {
  body: string;
  scope: string[];
  covers: (files: string[], base: string) => boolean;
}

const rules = new WeakMap<InstructionText, ScopedText>();

const unscoped = ({ text }: InstructionText): ScopedText => ({ body: text, scope: [], covers: () => true });

async function asRule(path: string, read: InstructionText): Promise<ScopedText> {
  if (basename(path) === 'CLAUDE.md' || !read.whole.startsWith('---')) return unscoped(read);
  const known = rules.get(read);
  if (known) return known;
  const { fields, body } = (await import('../front-matter.js')).splitFrontMatter(read.text);
  const scope = [fields['paths']]
    .flat()
    .flatMap((item) => (typeof item === 'string' ? item.replace(/^\[(.*)\]$/s, '$1').split(/,(?![^{]*\})|\n/) : []))
    // What is not valid YAML, as `- *.py` is not, comes as it was written.
    .flatMap((pattern) => pattern.trim().replace(/^(- +)?["']?|["']$/g, '') || []);
  const rule = { body, scope: scope.every((pattern) => pattern === '**') ? [] : scope, covers: matcherFor(scope) };
  rules.set(read, rule);
  return rule;
}

/** The last pattern that matches decides, and one that starts with `!` says no. */
function matcherFor(scope: string[]): ScopedText['covers'] {
  const patterns = scope.flatMap(expandBraces).map((pattern) => {
    const { glob, floats } = fromGitignore(pattern.replace(/^!/, ''));
    return { saysYes: !pattern.startsWith('!'), matches: compilePathGlob(`${floats ? '**/' : ''}${glob}/**`) };
  });
  const covers = (name: string) => patterns.findLast(({ matches }) => matches(name))?.saysYes;
  return (files, base) => files.some((file) => isWithin(base, file) && covers(relative(base, file)));
}
