import { messageOf } from '../../../base/errors.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { cutBetweenLines } from '../../workspace/saved-output.js';

const USUAL_BYTES = 16_000;

/** What the model gets of a command's output. If that is not all, the rest is in a file that this names. */
export async function fitOutput(
  output: string,
  context: ToolContext,
  cwd = context.cwd,
  isCut = false,
): Promise<string> {
  const { settings, terminals, secrets, signal } = context;
  const maxBytes = settings['tool_output.max_bytes'] ?? USUAL_BYTES;
  if (Buffer.byteLength(output) <= maxBytes || signal.aborted) return cutBetweenLines(output, maxBytes);
  try {
    const path = await terminals.saveOutput((await (await secrets()).apply(output, { cwd, signal })).text);
    const what = isCut ? 'more of its two ends is' : 'the whole output is';
    return cutBetweenLines(output, maxBytes, `; ${what} in ${path}`);
  } catch (error) {
    return cutBetweenLines(output, maxBytes, `, and not kept: ${messageOf(error)}`);
  }
}
