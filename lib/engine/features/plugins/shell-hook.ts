import { expandTilde } from '../../../base/paths.js';
import type { ShellHookSetting } from '../../../config/settings/hook-kinds.js';
import { splitLikeShell } from '../../../base/shell-words.js';
import { jsonIn } from '../../../base/json.js';
import type { HookAnswer } from '../../agent/hooks.js';
import type { Launch } from '../../process/launch.js';
import { runPiped } from '../../process/piped.js';
import type { HookEvent, HookName } from './api.js';
import { blocking, readReply } from './listener.js';
import { withTimeLimit } from '../../../base/waiting.js';

const MAX_STDOUT = 1024 * 1024;
const BLOCKING_EXIT = 2;

export interface ShellHook extends ShellHookSetting {
  event: HookName;
  /** The root of the project that brings it. */
  project?: string;
}

/** Throws when the hook fails, as opposed to objecting. */
export async function runShellHook(
  hook: ShellHook,
  event: HookEvent,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<HookAnswer> {
  const [program = '', ...args] = splitLikeShell(hook.command).map((word) => expandTilde(word));
  const launch: Launch = { argv: [program, ...args], cwd: hook.project ?? event.cwd, env };
  let stdout = '';
  const keep = (text: string) => stdout.length <= MAX_STDOUT && (stdout += text);
  const { exitCode, stderr } = await withTimeLimit(hook.timeout * 1000, signal, async (limit) => {
    const result = await runPiped(launch, keep, limit, { input: `${JSON.stringify(event)}\n` });
    limit.throwIfAborted();
    return result;
  });

  const source = `The hook ${hook.command}`;
  const isGuard = hook.event === 'pre_tool_call';
  const reply = jsonIn(stdout);
  const answer = readReply(reply, source);
  if (isGuard && answer.block) return answer;
  if (isGuard && exitCode === BLOCKING_EXIT) return blocking(source, stderr || stdout);
  if (exitCode !== 0) {
    const ending = exitCode === undefined ? 'it was killed' : `it exited with code ${exitCode}`;
    throw new Error(stderr.trim() ? `${ending} (${stderr.trim()})` : ending);
  }
  // What a guard printed in place of JSON may have been meant to block.
  if (isGuard && reply === undefined && stdout.trim()) throw new Error('what it printed is not JSON');
  return answer;
}
