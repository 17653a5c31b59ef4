import type { OfferedTool } from '../agent/toolbox/tool.js';
import { clarify } from './clarify.js';
import { patch } from './files/patch.js';
import { processManage } from './terminal/process-manage.js';
import { readFile } from './files/read-file.js';
import { searchFiles } from './search/search-files.js';
import { showSecret } from './show-secret.js';
import { terminal } from './terminal/terminal.js';
import { writeFile } from './files/write-file.js';

export const BUILT_IN_TOOLS: OfferedTool[] = [
  ...[terminal, processManage].map((tool) => ({ ...tool, toolset: 'terminal' })),
  ...[readFile, writeFile, patch, searchFiles, showSecret].map((tool) => ({ ...tool, toolset: 'file' })),
  { ...clarify, toolset: 'clarify' },
];
