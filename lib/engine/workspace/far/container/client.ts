// The user's own docker or podman, with their settings, and so with their daemon.
import { resolve } from 'node:path';
import { expandTilde } from '../../../../base/paths.js';
import { withTimeLimit } from '../../../../base/waiting.js';
import type { Config } from '../../../../config/config.js';
import { withoutProviderKeys } from '../../../../config/providers/credentials.js';
import { findProgram, type Launch } from '../../../process/launch.js';
import { runPiped } from '../../../process/piped.js';

const PATIENCE_MS = 120_000;
const MAX_OUTPUT = 1_000_000;

export class ClientFailed extends Error {}

export class ContainerClient {
  readonly program: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(config: Config) {
    const named = config.env.HERMES_DOCKER_BINARY?.trim();
    const find = (name: string) => findProgram(name, config.shellEnv);
    const found = named?.includes('/')
      ? resolve('/', expandTilde(named))
      : named
        ? find(named)
        : (find('docker') ?? find('podman'));
    if (!found)
      throw new Error(
        named
          ? `HERMES_DOCKER_BINARY names ${named}, which is not on PATH.`
          : 'neither docker nor podman is on PATH; install one, or name it in HERMES_DOCKER_BINARY.',
      );
    this.program = found;
    const own = Object.entries(config.env).filter(([name]) => /^(DOCKER|CONTAINERS?)_/.test(name));
    this.env = withoutProviderKeys(config, { ...config.shellEnv, ...Object.fromEntries(own) });
  }

  launch(args: readonly string[]): Launch {
    return { argv: [this.program, ...args], cwd: '/', env: this.env };
  }

  /** Resolves with what it printed. */
  async ask(args: string[], signal: AbortSignal): Promise<string> {
    let output = '';
    const collect = (text: string) => (output = (output + text).slice(0, MAX_OUTPUT));
    const late = new Error(`${this.program} ${args[0]} does not answer; is its daemon running?`);
    const { exitCode, stderr } = await withTimeLimit(
      PATIENCE_MS,
      signal,
      async (limit) => {
        const result = await runPiped(this.launch(args), collect, limit);
        limit.throwIfAborted();
        return result;
      },
      late,
    );
    if (exitCode !== 0) throw this.failure(args[0], stderr);
    return output.trim();
  }

  /** It takes as long as it takes. `onLine` gets what it prints. */
  async pull(image: string, onLine: (line: string) => void, signal: AbortSignal): Promise<void> {
    const launch = this.launch(['pull', '--', image]);
    // Docker reports on one stream, and podman on the other.
    launch.argv.unshift('/bin/sh', '-c', 'exec "$@" 2>&1', 'sh');
    let last = '';
    const hear = (text: string) => {
      const line = text
        .trim()
        .split(/[\r\n]/)
        .at(-1);
      if (line) onLine((last = line));
    };
    const { exitCode } = await runPiped(launch, hear, signal);
    signal.throwIfAborted();
    if (exitCode !== 0) throw this.failure('pull', last);
  }

  private failure(verb: string | undefined, said: string): ClientFailed {
    const words = said.replace(/^(Run|See) '.*--help'.*/m, '').trim();
    return new ClientFailed(`${this.program} ${verb} failed: ${words || 'it gave no reason'}`);
  }
}
