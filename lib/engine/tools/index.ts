import type { OfferedTool, Tool } from '../agent/toolbox/tool.js';
import { delegateTask } from '../features/subagents/tool.js';
import { clarify } from './clarify.js';
import { patch } from './files/patch.js';
import { processManage } from './terminal/process-manage.js';
import { readFile } from './files/read-file.js';
import { searchFiles } from './search/search-files.js';
import { sessionSearch } from '../features/recall/tool.js';
import { terminal } from './terminal/terminal.js';
import { todoList } from '../features/todos/tool.js';
import { webExtract } from '../features/web/extract-tool.js';
import { writeFile } from './files/write-file.js';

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
