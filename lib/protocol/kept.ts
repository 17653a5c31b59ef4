import { clipEnd } from '../base/clip.js';
import { oneLine } from '../base/sanitize.js';

const LONGEST_COMMAND = 80;

/** Tells the user of a process that outlives the program. */
export function describeKept(
  command: string,
  { pid, output_file, place }: { pid: number; output_file: string; place?: string | undefined },
): string {
  const name = clipEnd(oneLine(command), LONGEST_COMMAND);
  return `Left running${place ? ` in ${oneLine(place)}` : ''}: ${name}. Its output is in ${oneLine(output_file)}; to end it: kill -- -${pid}`;
}
