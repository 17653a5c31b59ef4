import { expandTilde, isWithin } from '../../base/paths.js';
import type { Finding } from './situation.js';
import type { Survey } from './survey.js';

/** As in Hermes Agent, commands, skills and memory are not held to the roots. */
const FILE_TOOLS = ['write_file', 'patch'];

/** A finding for each file that a call would change outside the folders of HERMES_WRITE_SAFE_ROOT. */
export function outsideWriteRoots(tool: string, { situation, places, accesses }: Survey): Finding[] {
  const { writeRoots = [] } = situation;
  if (writeRoots.length === 0 || !FILE_TOOLS.includes(tool)) return [];
  const roots = writeRoots
    .map((root) => expandTilde(root, places.userHome))
    .map((root) => places.resolve(root.startsWith('/') ? root : `${places.workspace}/${root}`));
  return accesses
    .filter(({ mode, paths }) => mode === 'write' && !roots.some((root) => isWithin(root, paths[1])))
    .map(({ paths: [, path] }) => ({
      reason: `${places.show(path)} is outside HERMES_WRITE_SAFE_ROOT (${roots.join(', ')}).`,
      path,
      weight: 'grave',
    }));
}
