// One of our calls as the calls that Claude Code would have made, which is what its hooks know how to read.
import { resolve } from 'node:path';
import { shellQuote } from '../../../../base/escape.js';
import { isRecord } from '../../../../base/json.js';
import { expandTilde } from '../../../../base/paths.js';
import { type Hunk, type Operation, parseV4a } from '../../../tools/edit/v4a-parse.js';
import { isV4a } from '../../../tools/files/patch.js';

type Input = Record<string, unknown>;

export interface ClaudeCall {
  tool_name: string;
  tool_input: Input;
}

const call = (tool_name: string, tool_input: Input): ClaudeCall => ({ tool_name, tool_input });
const word = (path: string) => (/^[\w./-]+$/.test(path) ? path : shellQuote(path));

/** Where a call's paths lead. */
export interface Side {
  cwd: string;
  home: string;
  realPathOf(path: string): string;
}

/** A guard also hears of what is implied, such as the `rm` of a patch that deletes, and of where a link leads. */
export function asClaudeCalls(name: string, input: Input, side: Side, isForGuard: boolean): ClaudeCall[] {
  const calls = translate(name, input, side, isForGuard);
  if (!isForGuard) return calls;
  return calls.flatMap((each) => {
    const key = 'file_path' in each.tool_input ? 'file_path' : 'path';
    const named = each.tool_name === name ? undefined : each.tool_input[key];
    if (typeof named !== 'string') return each;
    return [...new Set([resolve(named), side.realPathOf(named)])].map((path) => withPath(each, key, path));
  });
}

const withPath = ({ tool_name, tool_input }: ClaudeCall, key: string, path: string) =>
  call(tool_name, { ...tool_input, [key]: path });

function translate(name: string, input: Input, { cwd, home }: Side, isForGuard: boolean): ClaudeCall[] {
  const locate = (path: unknown) => {
    const expanded = expandTilde(String(path), home);
    if (!isForGuard) return resolve(cwd, expanded);
    // After a link, only the file system knows where `..` leads.
    return expanded.startsWith('/') ? expanded : `${cwd}/${expanded}`;
  };
  const file_path = locate(input.path);
  switch (name) {
    case 'terminal':
      return [call('Bash', { command: input.command, run_in_background: input.background })];
    case 'process_manage':
      // What is typed into a shell is a command.
      return [call(name, input), ...(isForGuard && input.data ? [call('Bash', { command: input.data })] : [])];
    case 'read_file':
      return [call('Read', { file_path, offset: input.offset, limit: input.limit })];
    case 'write_file':
      return [call('Write', { file_path, content: input.content })];
    case 'patch': {
      if (isV4a(input)) return parseV4a(String(input.patch)).flatMap((each) => fromOperation(each, locate, isForGuard));
      const { old_string, new_string, replace_all = false } = input;
      if (old_string === '') return [call('Write', { file_path, content: new_string })];
      return [call('Edit', { file_path, old_string, new_string, replace_all })];
    }
    case 'search_files': {
      const search = { pattern: input.pattern, path: input.path ? file_path : undefined };
      return [input.target === 'files' ? call('Glob', search) : call('Grep', { ...search, glob: input.file_glob })];
    }
    case 'web_extract':
      return [input.urls].flat().map((url) => call('WebFetch', { url, prompt: '' }));
    case 'web_search':
      return [call('WebSearch', { query: input.query })];
    case 'delegate_task': {
      const tasks = Array.isArray(input.tasks) && input.tasks.length > 0 ? input.tasks.filter(isRecord) : [input];
      return tasks.map(({ goal, context, agent }) => {
        const prompt = [goal ?? input.message, context ?? input.context].filter(Boolean).join('\n\n');
        const subagent_type = agent ?? input.agent ?? 'general-purpose';
        return prompt ? call('Agent', { description: goal, prompt, subagent_type }) : call(name, input);
      });
    }
    case 'skill_view':
      return [call('Skill', { skill: input.name })];
    case 'todo_list':
      return [call(input.todos ? 'TodoWrite' : name, input)];
    default:
      return [call(name, input)];
  }
}

function fromOperation(operation: Operation, locate: (path: string) => string, isForGuard: boolean): ClaudeCall[] {
  const file_path = locate(operation.path);
  if (operation.kind === 'add')
    return [call('Write', { file_path, content: operation.lines.map((line) => `${line}\n`).join('') })];
  const edit = (path: string, hunks: Hunk[]) => {
    const without = (sign: string) =>
      hunks.flatMap(({ lines }) => lines.flatMap((line) => (line.sign === sign ? [] : line.text))).join('\n');
    return call('Edit', { file_path: path, old_string: without('+'), new_string: without('-'), replace_all: false });
  };
  const emptied = (path: string) => call('Write', { file_path: path, content: '' });
  if (operation.kind === 'delete') {
    const removal = call('Bash', { command: `rm ${word(operation.path)}` });
    return isForGuard ? [edit(file_path, []), emptied(file_path), removal] : [];
  }
  const { path, moveTo, hunks } = operation;
  // What follows an edit, such as a formatter, runs once for a file.
  if (!isForGuard) return [edit(locate(moveTo ?? path), hunks)];
  const edits = hunks.map((hunk) => edit(locate(moveTo ?? path), [hunk]));
  if (!moveTo) return edits;
  const move = call('Bash', { command: `mv ${word(path)} ${word(moveTo)}` });
  return [...edits, edit(file_path, hunks), emptied(file_path), emptied(locate(moveTo)), move];
}
