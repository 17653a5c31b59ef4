// One container: finding it, making it, and seeing to its end.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import type { Socket } from 'node:net';
import * as z from 'zod';
import { makePrivateFolder } from '../../../../base/folders.js';
import { withLock } from '../../../../base/lock.js';
import { isLiving, ownIdentity } from '../../../../base/processes.js';
import { waitAtMost } from '../../../../base/waiting.js';
import type { Mount } from '../transport.js';
import { ClientFailed, type ContainerClient } from './client.js';
import GUARD from './guard.sh';
import { type Attempt, type ContainerSpec, LABELS, ownMounts, runArguments } from './spec.js';

const PROGRESS_MS = 5000;
const OTHERS_START_MS = 120_000;
const REMOVAL_PATIENCE_MS = 1000;
const NO_DISK_LIMIT = /storage.?opt|size option|quota/i;
const NO_CGROUP = /cgroup|NanoCPUs|controller/i;

const Inspected = z.array(
  z.object({
    Name: z.string().transform((name) => name.replace(/^\//, '')),
    State: z.object({ Running: z.boolean(), Paused: z.boolean().optional() }),
    Config: z.object({ Labels: z.record(z.string(), z.string()) }),
  }),
);
type Found = z.infer<typeof Inspected>[number];

interface Start {
  inform: (text: string) => void;
  warn: (text: string) => void;
  signal: AbortSignal;
  removesOrphans: boolean;
}

export class Container {
  readonly name: string;
  mounts: Mount[] = [];
  private guard: ChildProcess | undefined;
  private hasRun = false;

  constructor(
    readonly client: ContainerClient,
    readonly spec: ContainerSpec,
  ) {
    const id = spec.life === 'for good' ? spec.digest : randomBytes(6).toString('hex');
    this.name = `hermes-tui-${id}`;
  }

  /** Afterwards it runs, whether it was missing, stopped or running. */
  async start(start: Start): Promise<void> {
    const { client, name, spec } = this;
    const { warn, signal } = start;
    const all = await this.ofOwner(signal);
    let found = all.find(({ Name }) => Name === name);
    if (start.removesOrphans) await this.removeOrphans(all, signal);
    if (!found) {
      if (this.hasRun) warn(`The container ${name} has gone, with all that was not in a mounted folder.`);
      else this.tellOfOthers(all, start);
      found = await this.make(start);
    }
    if (found.State.Paused) await client.ask(['unpause', name], signal);
    else if (!found.State.Running) await client.ask(['start', name], signal);
    this.hasRun = true;
    const isHere = found.Config.Labels[LABELS.daemon] === 'here';
    this.mounts = isHere ? [...ownMounts(spec), ...spec.volumes].flatMap(resolved) : [];
  }

  /** The removal goes on without us. */
  async remove(): Promise<void> {
    const { guard } = this;
    this.guard = undefined;
    guard?.stdin?.end();
    if (guard) await waitAtMost(REMOVAL_PATIENCE_MS, once(guard, 'exit'));
  }

  private async ofOwner(signal: AbortSignal): Promise<Found[]> {
    const { client, spec } = this;
    const listed = await client.ask(['ps', '--all', '--quiet', `--filter=label=${LABELS.owner}=${spec.owner}`], signal);
    if (!listed) return [];
    const inspect = async (ids: string[]) =>
      Inspected.parse(JSON.parse(await client.ask(['container', 'inspect', ...ids], signal)));
    const ids = listed.split(/\s+/);
    // One of them may have gone meanwhile.
    const passOver = (error: unknown) => (error instanceof ClientFailed ? [] : Promise.reject(error));
    return inspect(ids).catch(async () => (await Promise.all(ids.map((id) => inspect([id]).catch(passOver)))).flat());
  }

  private async removeOrphans(all: Found[], signal: AbortSignal): Promise<void> {
    const orphans = all.flatMap(({ Name, Config }) => {
      const engine = Config.Labels[LABELS.engine];
      return engine && !isLiving(engine) ? Name : [];
    });
    if (orphans.length > 0)
      await this.client.ask(['rm', '-f', ...orphans], signal).catch(() => signal.throwIfAborted());
  }

  /** They may hold somebody's work, or be in use, so they are not removed. */
  private tellOfOthers(all: Found[], { warn }: Start): void {
    const { spec, client } = this;
    const others = all.filter(({ Config: { Labels } }) => Labels[LABELS.task] === spec.task && !Labels[LABELS.engine]);
    if (spec.life !== 'for good' || others.length === 0) return;
    const remove = `${client.program} rm -f ${others.map(({ Name }) => Name).join(' ')}`;
    warn(`The container's settings have changed, so a new one is made. To remove the earlier: ${remove}`);
  }

  private async make(start: Start): Promise<Found> {
    const { inform, signal } = start;
    const { client, spec, name } = this;
    const [version] = await Promise.all([client.ask(['--version'], signal), this.requireImage(start)]);
    inform(`Starting the container ${name} from ${spec.image}.`);
    for (const { local } of [{ local: spec.marker }, ...spec.kept, ...spec.shown]) makePrivateFolder(local);
    const run = async () => {
      // Another engine may have made it while this one waited.
      const made = spec.life === 'for good' && (await this.ofOwner(signal)).find(({ Name }) => Name === name);
      return made || this.run(/podman/i.test(version), start);
    };
    if (spec.life === 'for good') return withLock(`${spec.marker}.lock`, run, { signal, patienceMs: OTHERS_START_MS });
    this.guard ??= this.spawnGuard();
    const made = await run();
    this.guard?.stdin?.write('made\n');
    return made;
  }

  private async requireImage({ inform, signal }: Start): Promise<void> {
    const { client } = this;
    const { image } = this.spec;
    if (
      await client
        .ask(['image', 'inspect', '--format={{.Id}}', '--', image], signal)
        .catch(() => signal.throwIfAborted())
    )
      return;
    inform(`Pulling ${image}. Interrupt to cancel.`);
    let latest: string | undefined;
    const clock = setInterval(() => {
      if (latest) inform(`Pulling ${image}: ${latest}`);
      latest = undefined;
    }, PROGRESS_MS);
    await client.pull(image, (line) => (latest = line), signal).finally(() => clearInterval(clock));
  }

  /** Only a try tells which limits a daemon can enforce, and whether it sees this machine's folders. */
  private async run(isPodman: boolean, { warn, signal }: Start): Promise<Found> {
    const { client, spec, name } = this;
    let { disk, cgroup } = spec.limits;
    let isElsewhere = false;
    for (;;) {
      const daemon = isElsewhere ? 'elsewhere' : 'here';
      const labels: Attempt['labels'] = { owner: spec.owner, task: spec.task, daemon };
      if (spec.life !== 'for good') labels.engine = ownIdentity();
      try {
        await client.ask(
          runArguments(spec, { name, labels, isPodman, isElsewhere, limits: [...disk, ...cgroup] }),
          signal,
        );
        return { Name: name, State: { Running: true }, Config: { Labels: { [LABELS.daemon]: daemon } } };
      } catch (error) {
        if (!(error instanceof ClientFailed)) throw error;
        const { message } = error;
        // One that was made and did not start would be found next time.
        if (!/already in use/.test(message)) await client.ask(['rm', '-f', name], signal).catch(() => {});
        const isUnseen = [{ local: spec.marker }, ...ownMounts(spec)].some(({ local }) => message.includes(local));
        if (!isElsewhere && isUnseen && /no such file|does not exist/i.test(message)) {
          if (spec.project)
            throw new Error(
              `the daemon does not see ${spec.project.local}, as when it is on another machine; set terminal.docker_mount_cwd_to_workspace to false.`,
            );
          isElsewhere = true;
        } else if (disk.length > 0 && NO_DISK_LIMIT.test(message)) disk = [];
        else if (cgroup.length > 0 && NO_CGROUP.test(message)) {
          cgroup = [];
          warn('This daemon cannot limit processors, memory and processes, so the container has no limits.');
        } else throw error;
      }
    }
  }

  /** Not under the reaper, which would end it just when it is needed. */
  private spawnGuard(): ChildProcess {
    const { argv, cwd, env } = this.client.launch([this.name]);
    const guard = spawn('/bin/sh', ['-c', GUARD, 'guard', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    guard.on('error', () => {}).unref();
    (guard.stdin as Socket).on('error', () => {}).unref();
    return guard;
  }
}

/** Checkpoints know a folder by its real path. */
function resolved(mount: Mount): Mount[] {
  try {
    return [{ ...mount, local: realpathSync(mount.local) }];
  } catch {
    return [];
  }
}
