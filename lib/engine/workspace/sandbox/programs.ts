import { delimiter } from 'node:path';
import { findProgram } from '../../process/launch.js';

/** Elsewhere on PATH, as in a project's virtual environment, a sandboxed command could have put its own. */
const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin'];

export function findSystemProgram(name: string): string | undefined {
  const onPath = process.env.PATH?.split(delimiter) ?? SYSTEM_FOLDERS;
  return findProgram(name, { PATH: SYSTEM_FOLDERS.filter((system) => onPath.includes(system)).join(delimiter) });
}

export function systemProgram(name: string, packageName: string): string {
  const program = findSystemProgram(name);
  if (!program) throw new Error(`${name} is not in a system folder on PATH; install the ${packageName} package`);
  return program;
}
