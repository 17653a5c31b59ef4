// What other agents call the arguments of our tools. Each list of names is parted by spaces.
import { jsonIn } from '../../../base/json.js';

export type Arguments = Record<string, unknown>;

interface Dialect {
  /** For each parameter, other names of the very same value. */
  names?: Record<string, string>;
  /** Arguments that need working out, in order. One that yields nothing is reported as ignored. */
  conversions?: Record<string, (value: unknown, input: Arguments) => Arguments | undefined>;
  /** Mends values that come under our names, but in another's form. */
  values?: (input: Arguments) => Arguments | undefined;
}

/** For every tool, MCP's too, that has just one name of a group. */
export const SYNONYMS = ['path file_path', 'cwd workdir working_directory working_dir'];

/** A whole number of thousands from here on is milliseconds: nobody means to wait 5,000 seconds. */
const LEAST_MILLISECONDS = 5000;

const FILE = 'file filename target_file absolute_path';
const OLD = 'old_str old_text old search';
const NEW = 'new_str new_text new replace replacement';

const switchIn = (value: unknown) => /^(?:(true)|false)$/i.exec(String(value))?.[1] !== undefined;
const quoted = (word: unknown) =>
  /^[\w@%+:,./-]+$/.test(String(word)) ? String(word) : `'${String(word).replaceAll("'", `'\\''`)}'`;

const TIME: Dialect = {
  conversions: {
    'timeout_ms timeout_millis': (value, { timeout }) =>
      Number(value) > 0 && !timeout ? { timeout: Number(value) / 1000 } : undefined,
  },
  values: ({ timeout }) =>
    Number(timeout) >= LEAST_MILLISECONDS && Number(timeout) % 1000 === 0
      ? { timeout: Number(timeout) / 1000 }
      : undefined,
};

/** Both ends count. A last of -1 is the end of the file. */
function range(first: unknown, last: unknown): Arguments | undefined {
  const [offset, end] = [Math.max(1, Number(first)), Number(last)];
  if (end === -1 && offset) return { offset };
  return end >= offset ? { offset, limit: end - offset + 1 } : undefined;
}

function rangeIn(value: unknown): Arguments | undefined {
  const listed = typeof value === 'string' && value.startsWith('[') ? jsonIn(value) : value;
  if (Array.isArray(listed)) return listed.length === 2 ? range(listed[0], listed[1]) : undefined;
  const [, first, last = first] = /^(\d+)(?:\s*[-:]\s*(\d+))?$/.exec(String(value)) ?? [];
  return range(first, last);
}

/** Undefined unless the pattern is a regular expression. */
function withPattern({ pattern, target }: Arguments, change: (pattern: string) => string): Arguments | undefined {
  return typeof pattern === 'string' && target !== 'files' ? { pattern: change(pattern) } : undefined;
}

const literally = (input: Arguments) => withPattern(input, (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
const inAnyCase = (input: Arguments) => withPattern(input, (pattern) => `(?i)${pattern}`);

export const DIALECTS: Record<string, Dialect> = {
  terminal: {
    names: {
      command: 'cmd',
      workdir: 'directory dir dir_path',
      background: 'run_in_background is_background',
      timeout: 'timeout_seconds timeout_secs timeout_sec timeout_s',
    },
    conversions: {
      ...TIME.conversions,
      watch_patterns: (value, { notify }) => (Array.isArray(notify) ? undefined : { notify: value }),
    },
    values: (input) => ({
      ...TIME.values?.(input),
      ...(Array.isArray(input.command) && { command: input.command.map(quoted).join(' ') }),
    }),
  },
  process_manage: {
    ...TIME,
    names: {
      session_id: 'id process_id shell_id bash_id task_id',
      data: 'input text chars stdin',
      timeout: 'timeout_seconds timeout_secs timeout_sec timeout_s',
    },
    values: (input) => ({
      ...TIME.values?.(input),
      ...(typeof input.session_id === 'number' && { session_id: String(input.session_id) }),
    }),
  },
  read_file: {
    names: {
      path: FILE,
      offset: 'start_line line_start from_line start line start_line_one_indexed',
      limit: 'max_lines num_lines line_count n_lines',
    },
    conversions: {
      'end_line line_end to_line end end_line_one_indexed_inclusive': (last, { offset, limit }) =>
        limit ? undefined : range(offset ?? 1, last),
      'view_range line_range range pages page': (value, { offset, limit }) =>
        offset || limit ? undefined : rangeIn(value),
    },
  },
  write_file: { names: { path: FILE, content: 'contents file_text text file_content' } },
  patch: {
    names: { path: FILE, old_string: OLD, new_string: NEW, replace_all: 'all', patch: 'input patch_text diff' },
  },
  search_files: {
    names: {
      pattern: 'query regex search',
      path: 'directory dir dir_path folder cwd',
      file_glob: 'glob include include_pattern file_pattern glob_pattern',
      limit: 'head_limit max_results',
      context: 'context_lines',
    },
    conversions: {
      'literal fixed_strings -F': (value, input) => (switchIn(value) ? literally(input) : {}),
      '-i ignore_case case_insensitive': (value, input) => (switchIn(value) ? inAnyCase(input) : {}),
      case_sensitive: (value, input) => (switchIn(value) ? {} : inAnyCase(input)),
      '-C -A -B': (value, { context }) =>
        Number(value) >= 0 ? { context: Math.max(Number(value), Number(context ?? 0)) } : undefined,
      'exclude exclude_pattern': (value, { file_glob }) =>
        typeof value === 'string' && !file_glob ? { file_glob: `!${value}` } : undefined,
      // Lines always have their numbers.
      '-n': () => ({}),
    },
    values: ({ pattern, file_glob, output_mode }) => ({
      ...(pattern === undefined && file_glob !== undefined && { pattern: '*', target: 'files' }),
      ...(output_mode === 'files_with_matches' && { output_mode: 'files_only' }),
      ...(Array.isArray(file_glob) && {
        file_glob: file_glob.length > 1 ? `{${file_glob.join(',')}}` : file_glob[0],
      }),
    }),
  },
  clarify: { names: { question: 'prompt message', choices: 'options' } },
  web_search: { names: { query: 'q search_term', limit: 'max_results num_results count' } },
  web_extract: { names: { urls: 'url', offset: 'start_index' } },
  memory: { names: { content: 'text fact new_text new_string', old_text: 'old_string old_str' } },
  session_search: { names: { query: 'q', limit: 'max_results' } },
  todo_list: {
    names: { todos: 'items tasks' },
    // Where a list is always replaced whole, its items have no ids.
    values: ({ todos, merge }) =>
      Array.isArray(todos) && !switchIn(merge) && todos.every((todo) => todo?.content && !todo.id)
        ? { todos: todos.map((todo, index) => ({ ...todo, id: String(index + 1) })) }
        : undefined,
  },
  delegate_task: { names: { goal: 'prompt task', agent: 'subagent_type', background: 'run_in_background' } },
  skill_view: { names: { name: 'skill skill_name' } },
  skill_manage: { names: { name: 'skill skill_name', old_string: OLD, new_string: NEW } },
  cronjob_manage: { names: { job_id: 'id', schedule: 'cron' } },
  tool_search: { names: { query: 'q' } },
};
