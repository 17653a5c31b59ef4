import type { OfferedTool, Tool } from '../agent/tool.js';
import { delegateTask } from './delegate-task.js';
import { patch } from './patch.js';
import { processManage } from './process-manage.js';
import { readFile } from './read-file.js';
import { searchFiles } from './search-files.js';
import { terminal } from './terminal.js';
import { writeFile } from './write-file.js';

const TOOLSETS: Record<string, Tool[]> = {
  terminal: [terminal, processManage],
  file: [readFile, writeFile, patch, searchFiles],
  delegation: [delegateTask],
};

export const BUILT_IN_TOOLS: OfferedTool[] = Object.entries(TOOLSETS).flatMap(([toolset, tools]) =>
  tools.map((tool) => ({ ...tool, toolset })),
);
