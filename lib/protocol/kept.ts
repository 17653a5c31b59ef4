import { clipEnd } from '../base/clip.js';
import { oneLine } from '../base/sanitize.js';

const LONGEST_COMMAND = 80;

/** Tells the user of a process that outlives the program. */
export function describeKept(command: string, { pid, output_file }: { pid: number; output_file: string }): string {
  const name = clipEnd(oneLine(command), LONGEST_COMMAND);
  return `Left running: ${name}. Its output is in ${oneLine(output_file)}; to end it: kill -- -${pid}`;
}
