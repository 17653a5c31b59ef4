import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../../base/decode.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { realFileOf } from '../../workspace/instruction-files.js';
import { foldersFromGitRoot } from '../git-root.js';

/** Those of each `.mcp.json`, trusted or not, for checking options before a session has read its project. */
export function declaredServerNames(workspace: string): string[] {
  return foldersFromGitRoot(workspace).flatMap((folder) => {
    try {
      const path = realFileOf(join(folder, '.mcp.json'));
      const declared = path && jsonIn(decodeText(readFileSync(path)).text);
      return isRecord(declared) && isRecord(declared.mcpServers) ? Object.keys(declared.mcpServers) : [];
    } catch {
      return [];
    }
  });
}
