// One of Claude Code's permission rules as rules of ours, which never allow more and never deny less.
import { compileGlob, escapeGlob, hasWildcard } from '../../policy/glob.js';
import { parseHostPattern } from '../../policy/hosts.js';
import { textMatcher, type Effect, type Target } from '../../policy/rules.js';
import { expandBraces, fromGitignore } from './path-patterns.js';

interface Translation {
  /** A pattern against a path may be relative: it then holds in each folder of the workspace. */
  targets: (Target & { text?: string })[];
  /** Why it, or a part of it, has no effect. */
  problem?: string;
  /** The rule restricts these tools in a way that we cannot follow, so they must ask. */
  doubted?: (tool: string) => boolean;
  /** The definition of a subagent that it forbids. */
  subagent?: string;
}

export interface Anchors {
  workspace: string;
  /** Where a pattern with one leading slash starts. */
  tops: string[];
}

const WRITERS = ['patch', 'write_file'];
/** What allowing the tool allows, and what restricting it restricts besides. */
const TOOLS: Record<string, [allows: string[], restrictsToo?: string[]]> = {
  Bash: [['terminal'], ['process_manage']],
  Read: [['read_file', 'search_files']],
  Grep: [['search_files']],
  Glob: [[], ['search_files']],
  Edit: [['patch'], WRITERS],
  MultiEdit: [[], WRITERS],
  Write: [['write_file'], WRITERS],
  WebFetch: [['web_extract']],
  WebSearch: [['web_search']],
  Agent: [['delegate_task']],
  Task: [['delegate_task']],
  Skill: [[], ['skill_view']],
  TodoWrite: [['todo_list']],
  AskUserQuestion: [['clarify']],
  CronCreate: [[], ['cronjob_manage']],
};
const PATH_TOOLS: Record<string, 'read' | 'write'> = {
  Read: 'read',
  Grep: 'read',
  Glob: 'read',
  Edit: 'write',
  Write: 'write',
  MultiEdit: 'write',
  NotebookEdit: 'write',
};
const BY_PARAMETER = /^(command|description|timeout|run_in_background|dangerouslyDisableSandbox|file_path) *:(?!\*$)/;
const TOUCH_NOTHING = ['todo_list', 'clarify', 'tool_search'];

export const anyTool = (tool: string) => !TOUCH_NOTHING.includes(tool);

export function translateRule(written: string, effect: Effect, anchors: Anchors): Translation {
  const [isValid, typed = '', inner] = /^([^\s()]+)\s*(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  const names = [...Object.keys(TOOLS), ...Object.keys(PATH_TOOLS)];
  const spelt = typed || /^\w*/.exec(written.trim())?.[0] || '';
  const name = (effect !== 'allow' && names.find((each) => each.toLowerCase() === spelt.toLowerCase())) || spelt;
  const tools = toolsNamed(name, effect);
  const unclear = (problem: string): Translation => ({ targets: [], problem, doubted: tools ?? anyTool });

  if (!isValid) return unclear('it is not of the form Tool or Tool(…)');
  const specifier = inner?.trim().replace(/\\([()])/g, '$1');
  if (specifier === '' && effect === 'allow') return unclear('it has nothing between its brackets');
  if (specifier && BY_PARAMETER.test(specifier)) return unclear("a tool's parameters cannot be matched");
  const access = Object.hasOwn(PATH_TOOLS, name) ? PATH_TOOLS[name] : undefined;
  const allowsWrite = effect === 'allow' && name === 'Write' && specifier === '*';
  if (specifier && access && !allowsWrite) return pathRule(name, access, specifier, effect, anchors);
  if (!tools) return { targets: [], problem: 'it names no tool that it could apply to here' };
  if (!specifier || specifier === '*') return { targets: [{ kind: 'tool', tool: tools }] };
  if (name === 'Bash') return { targets: [commandTarget(specifier, effect)] };
  if (name === 'WebFetch') {
    const hosts = /^domain:[^:@]+$/.test(specifier) && parseHostPattern(specifier.slice('domain:'.length).trim());
    return hosts
      ? { targets: [{ kind: 'fetch', hosts, onlyFor: 'web_extract' }] }
      : unclear('only domain:HOST and domain:*.HOST are known');
  }
  if (tools('delegate_task')) {
    // Starting one needs no leave here.
    if (effect === 'allow') return { targets: [] };
    if (effect === 'deny' && /^[\w-]+$/.test(specifier) && specifier !== 'general-purpose')
      return { targets: [], subagent: specifier };
  }
  return unclear(`what stands between its brackets cannot be matched`);
}

function toolsNamed(name: string, effect: Effect): ((tool: string) => boolean) | undefined {
  if (name.startsWith('mcp__')) return serverTools(name, effect);
  if (effect !== 'allow' && /^(\*|mcp_?\*)$/.test(name))
    return name === '*' ? () => true : serverTools('mcp__*', effect);
  const matches = effect === 'allow' ? (known: string) => known === name : compileGlob(name);
  const ours = Object.entries(TOOLS).flatMap(([known, [allows, restrictsToo = []]]) => {
    if (!matches(known)) return [];
    return effect === 'allow'
      ? allows
      : [...allows, ...restrictsToo, ...(known === 'Read' && effect === 'deny' ? WRITERS : [])];
  });
  return ours.length > 0 ? (tool) => ours.includes(tool) : undefined;
}

/** Our names have `_` for `-`, and end in a digest where they were too long or alike. */
function serverTools(name: string, effect: Effect): ((tool: string) => boolean) | undefined {
  const [, server = '', tool = '*'] = /^mcp__(.*?)(?:__(.+))?$/.exec(name) ?? [];
  if (!server || (effect === 'allow' && server.includes('*'))) return undefined;
  const wanted = [server.replace(/[^A-Za-z0-9*]+/g, '_').replace(/^_|_$/g, ''), tool.replace(/[^\w*]/g, '_')];
  const fits = (pattern: string, part = '') => {
    const stem = effect !== 'allow' && /^(.+)_[\da-f]{6}$/.exec(part)?.[1];
    return compileGlob(pattern)(part) || Boolean(stem && (pattern.startsWith(stem) || compileGlob(pattern)(stem)));
  };
  return (ours) => {
    const parts = /^mcp__(.+?)__(.+)$/.exec(ours);
    return parts !== null && wanted.every((pattern, index) => fits(pattern, parts[index + 1]));
  };
}

/** Only `*` is a wildcard there. At the end, ` *` and `:*` also match nothing, unless there is another. */
function commandTarget(specifier: string, effect: Effect): Translation['targets'][number] {
  const prefix = /^(.+):\*$/s.exec(specifier)?.[1];
  const isWild = effect !== 'allow' || prefix === undefined;
  const glob = (prefix ?? specifier).replace(/\\[*\\]|[*?[]/g, (piece) =>
    piece === '*' && isWild ? piece : piece === '\\\\' ? '\\' : `[${piece.at(-1)}]`,
  );
  const stars = glob.replaceAll('[*]', '').split('*').length - 1;
  const globs = [glob];
  if (prefix !== undefined || (stars === 0 && effect !== 'allow')) globs.push(`${glob} *`);
  else if (glob.endsWith(' *') && (stars === 1 || effect !== 'allow')) globs.push(glob.slice(0, -2));
  const matchers = globs.map((each) => textMatcher(each, effect));
  return { kind: 'command', text: glob, matches: (command) => matchers.some((matches) => matches(command)) };
}

function pathRule(name: string, kind: 'read' | 'write', path: string, effect: Effect, anchors: Anchors): Translation {
  if (effect === 'allow' && name !== 'Read' && name !== 'Edit')
    return {
      targets: [],
      ...(path !== '*' && { problem: 'Claude Code ignores it too: only Read and Edit take a path' }),
    };
  if (path.startsWith('!')) {
    const outcome =
      effect === 'allow' ? `its file's other ${name}(…) rules allow nothing` : 'the rule before it holds whole';
    return { targets: [], problem: `exceptions are not known, so ${outcome}` };
  }
  if (effect === 'allow' && path.split('/').includes('..')) return { targets: [], problem: 'it has .. in its path' };
  const patterns = (effect === 'allow' ? [path] : readingsOf(path)).flatMap((each) =>
    patternsFor(each, effect, anchors),
  );
  const targets = patterns.map((pattern) => ({ kind, pattern, isNamedOnly: hasWildcard(pattern) }));
  // What may not be read may not be replaced either.
  const writes = kind === 'read' && effect === 'deny' ? patterns : [];
  return {
    targets: [...targets, ...writes.map((pattern) => ({ kind: 'write' as const, pattern, isNamedOnly: true }))],
  };
}

/** Claude Code takes braces and variables as parts of a name, which is not what whoever wrote them meant to guard. */
function readingsOf(path: string): string[] {
  const meant = path.replace(/^\$\{?HOME\}?(?=\/)/, '~').replace(/^\$\{?CLAUDE_PROJECT_DIR\}?(?=\/)/, '');
  return [...new Set([path, ...expandBraces(meant).filter(Boolean)])];
}

function patternsFor(path: string, effect: Effect, { workspace, tops }: Anchors): string[] {
  const [, start = '', rest = ''] = /^(\/\/|~(?:\/|$)|\/)?(.*)$/s.exec(path) ?? [];
  const starts =
    start === '//' ? ['/'] : start === '/' ? tops.map((top) => `${escapeGlob(top)}/`) : start ? ['~/'] : [];
  if (effect === 'allow') {
    const { glob, floats } = fromGitignore(start ? `/${rest}` : rest);
    const whole = `${floats ? '**/' : ''}${glob}${rest.endsWith('/') ? '/*' : ''}`.replace(/(\/\*\*)?$/, '/**');
    return (start ? starts : [`${escapeGlob(workspace)}/`]).map((folder) => folder + whole);
  }
  // Against a folder, `secrets/**` means one of that name at any depth.
  const { glob, floats } = fromGitignore((start ? `/${rest}` : rest).replace(/(?<=.)\/\*\*$/, ''));
  if (start) return starts.map((folder) => folder + glob);
  return floats ? [glob, `**/${glob}`] : [glob];
}
