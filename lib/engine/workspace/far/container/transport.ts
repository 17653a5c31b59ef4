// The way in to a container. The sessions of an engine that ask for the same one share it.
import { posix } from 'node:path';
import { messageOf } from '../../../../base/errors.js';
import { oneLine } from '../../../../base/sanitize.js';
import { abortable } from '../../../../base/waiting.js';
import type { Config } from '../../../../config/config.js';
import { withoutProviderKeys } from '../../../../config/providers/credentials.js';
import type { Launch } from '../../../process/launch.js';
import type { WorkspaceParts } from '../../workspace.js';
import { passedThrough } from '../environment.js';
import type { Mount, Transport } from '../transport.js';
import { ContainerClient } from './client.js';
import { Container } from './container.js';
import { specOf, WORKSPACE } from './spec.js';

interface Use {
  container: Container;
  sessions: number;
  /** Starts take turns. It never rejects. */
  starts: Promise<unknown>;
  idle?: NodeJS.Timeout;
}

const UNTYPED_KEYS = 'ctrl-^,ctrl-_,ctrl-^,ctrl-_';

/** By the digest of their settings. */
const shared = new Map<string, Use>();

export class ContainerTransport implements Transport {
  readonly name: string;
  readonly id: string;
  readonly folder: string;
  private use: Use | undefined;
  private hasStarted = false;

  constructor(
    private readonly config: Config,
    private readonly parts: Pick<WorkspaceParts, 'launchFolder' | 'warn' | 'inform'>,
  ) {
    const { settings } = config;
    const given = settings['terminal.cwd'];
    this.name = `docker ${settings['terminal.docker_image'].replace(/^.*\/|[:@].*/g, '')}`;
    // What was allowed in a container without the project is not allowed in one with it.
    this.id = settings['terminal.docker_mount_cwd_to_workspace'] ? 'docker with the project mounted' : 'docker';
    this.folder = given.startsWith('~') ? given : posix.resolve(WORKSPACE, given === parts.launchFolder ? '.' : given);
  }

  get filesId(): string {
    const { name, spec } = this.container;
    return spec.life === 'session' ? name : spec.digest;
  }

  get mounts(): Mount[] {
    return this.use?.container.mounts ?? [];
  }

  get variables(): NodeJS.ProcessEnv {
    const { config } = this;
    return {
      ...passedThrough(config, config.settings['terminal.docker_forward_env']),
      ...withoutProviderKeys(config, config.settings['terminal.docker_env']),
    };
  }

  async start(signal: AbortSignal): Promise<void> {
    const { config, parts } = this;
    const removesOrphans = config.settings['terminal.docker_orphan_reaper'];
    try {
      const use = (this.use ??= take(config, parts.launchFolder));
      const starting = use.starts.then(() => use.container.start({ ...parts, signal, removesOrphans }));
      use.starts = starting.catch(() => {});
      await abortable(starting, signal);
      this.hasStarted = true;
    } catch (cause) {
      // The next try reads the settings again, which the user may have mended.
      if (!this.hasStarted) await this.close();
      signal.throwIfAborted();
      const why = oneLine(messageOf(cause)).replace(/\.?$/, '.');
      throw new Error(`Cannot start ${this.name}: ${why} Nothing runs on this machine instead.`, { cause });
    }
  }

  launch(argv: readonly string[], { terminal }: { terminal: boolean }): Launch {
    const { client, name } = this.container;
    // By default, Ctrl+P is held back as the start of a way to detach.
    const onTerminal = terminal ? ['--tty', `--detach-keys=${UNTYPED_KEYS}`] : [];
    return client.launch(['exec', '--interactive', ...onTerminal, name, ...argv]);
  }

  async close(): Promise<void> {
    const { use, hasStarted, config } = this;
    this.use = undefined;
    if (use) await release(use, hasStarted ? config.settings['terminal.lifetime_seconds'] : 0);
  }

  private get container(): Container {
    if (!this.use) throw new Error(`The link to ${this.name} is closed.`);
    return this.use.container;
  }
}

function take(config: Config, cwd: string): Use {
  const spec = specOf(config, cwd);
  const use = shared.get(spec.digest) ?? {
    container: new Container(new ContainerClient(config), spec),
    sessions: 0,
    starts: Promise.resolve(),
  };
  if (spec.life !== 'session') shared.set(spec.digest, use);
  clearTimeout(use.idle);
  use.sessions++;
  return use;
}

async function release(use: Use, idleSeconds: number): Promise<void> {
  const { container } = use;
  if (--use.sessions > 0) return;
  const end = () => {
    shared.delete(container.spec.digest);
    return container.remove();
  };
  if (container.spec.life === 'engine') use.idle = setTimeout(() => void end(), idleSeconds * 1000).unref();
  else await end();
}
