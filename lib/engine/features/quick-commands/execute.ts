import { isFolder } from '../../../base/folders.js';
import type { Config } from '../../../config/config.js';
import { RequestError } from '../../../protocol/errors.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { redact } from '../../../base/secrets/redact.js';
import { speaksOfSecret } from '../../../base/secrets/names.js';
import type { Directive } from '../../../protocol/shapes.js';
import { captureShell } from '../../workspace/capture.js';

const TIME_LIMIT_S = 30;

export async function execute(command: string, cwd: string, config: Config, signal: AbortSignal): Promise<Directive> {
  if (!isFolder(cwd)) {
    throw new RequestError('cwd_unavailable', `The session's folder ${cwd} is gone, so nothing ran.`);
  }
  const env = Object.fromEntries(
    Object.entries(environmentForCommands(config)).filter(([name]) => !speaksOfSecret(name)),
  );
  const { stdout, stderr, exitCode } = await captureShell(command, { cwd, env, signal, seconds: TIME_LIMIT_S });
  const ending =
    exitCode === undefined
      ? signal.aborted
        ? 'Interrupted'
        : `Ended after ${TIME_LIMIT_S} s`
      : exitCode !== 0 && `Exit code ${exitCode}`;
  const lines = [redact(stdout.trimEnd() || stderr.trimEnd()), ending && `[${ending}]`].filter(Boolean);
  return { type: 'exec', output: lines.join('\n') || '(no output)', ...(ending && { failed: true }) };
}
