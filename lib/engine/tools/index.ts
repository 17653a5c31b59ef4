import type { OfferedTool, Tool } from '../agent/tool.js';
import { delegateTask } from './delegate-task.js';
import { clarify } from './clarify.js';
import { patch } from './patch.js';
import { processManage } from './process-manage.js';
import { readFile } from './read-file.js';
import { searchFiles } from './search-files.js';
import { sessionSearch } from './session-search.js';
import { terminal } from './terminal.js';
import { todoList } from './todo-list.js';
import { webExtract } from './web-extract.js';
import { writeFile } from './write-file.js';

const TOOLSETS: Record<string, Tool[]> = {
  terminal: [terminal, processManage],
  file: [readFile, writeFile, patch, searchFiles],
  delegation: [delegateTask],
  todo: [todoList],
  clarify: [clarify],
  web: [webExtract],
  session_search: [sessionSearch],
};

export const BUILT_IN_TOOLS: OfferedTool[] = Object.entries(TOOLSETS).flatMap(([toolset, tools]) =>
  tools.map((tool) => ({ ...tool, toolset })),
);
