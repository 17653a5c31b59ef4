import type { Tool } from '../agent/tool.js';
import { patch } from './patch.js';
import { readFile } from './read-file.js';
import { searchFiles } from './search-files.js';
import { terminal } from './terminal.js';
import { writeFile } from './write-file.js';

export const BUILT_IN_TOOLS: readonly Tool[] = [terminal, readFile, writeFile, patch, searchFiles];
