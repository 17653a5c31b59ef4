// A real podman with a storage root of its own, and images made of this machine's programs. No registry is asked.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './scratch.js';
import { until } from './wait.js';

const NEEDED = ['/usr/bin/podman', '/usr/sbin/runc', '/bin/busybox'];
const output = (file, ...args) => execFileSync(file, args, { encoding: 'utf8', stdio: 'pipe' }).trim();

export const HAS_PODMAN = NEEDED.every((path) => existsSync(path) || existsSync(path.replace('sbin', 'bin')));
export const NEEDS_PODMAN = { skip: !HAS_PODMAN && !process.env.CI && 'needs podman, runc and busybox-static' };

/** `programs` are added to busybox and bash. `env` makes the product use it. */
export function startPodman(t, programs = []) {
  // Podman takes no long path.
  const root = realpathSync(mkdtempSync('/tmp/ht-pod-'));
  const binary = join(root, 'podman');
  writeFiles(root, {
    'containers.conf': `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\nnetns = "none"\n[engine]\nlock_type = "file"\n`,
    // A test's own "pull" takes the place of the real one.
    podman: `#!/bin/sh
echo "$*" >>${root}/calls
if [ "$1" = pull ]; then [ -e ${root}/pull ] && . ${root}/pull; echo 'No registry here.' >&2; exit 125; fi
[ ! -e ${root}/before ] || . ${root}/before
export HOME=${root} XDG_RUNTIME_DIR=${root}/user CONTAINERS_CONF=${root}/containers.conf PATH=/usr/bin:/usr/sbin:/bin
exec podman --root ${root}/root --runroot ${root}/run --tmpdir ${root}/tmp --storage-driver vfs \\
  --cgroup-manager cgroupfs --events-backend none --runtime runc "$@"
`,
  });
  chmodSync(binary, 0o755);
  mkdirSync(join(root, 'user'), 0o700);
  const podman = (...args) => output(binary, ...args);
  t.teardown(async () => {
    rmSync(join(root, 'before'), { force: true });
    podman('rm', '--all', '--force', '--time=0');
    podman('rmi', '--all', '--force');
    // Ends the process that holds an ordinary user's namespace.
    if (process.getuid() !== 0) podman('system', 'migrate');
    // Podman tidies up behind a container in processes of its own, which would make the folder again.
    await until(() => !output('ps', '-eww', '-o', 'args').includes(`--root ${root}/`), 'podman to finish');
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  const files = join(root, 'image');
  for (const folder of ['bin', 'tmp', 'root', 'usr']) mkdirSync(join(files, folder), { recursive: true });
  chmodSync(join(files, 'tmp'), 0o1777);
  symlinkSync('../bin', join(files, 'usr/bin'));
  const copy = (from, to) => cpSync(realpathSync(from), join(files, to));
  for (const program of ['busybox', 'bash', ...programs]) {
    const path = output('sh', '-c', `command -v ${program}`);
    copy(path, `bin/${program}`);
    for (const library of spawnSync('ldd', [path], { encoding: 'utf8' }).stdout.match(/\/\S+/g) ?? [])
      copy(library, library);
  }
  for (const name of output('/bin/busybox', '--list').split('\n'))
    if (!existsSync(join(files, 'bin', name))) symlinkSync('busybox', join(files, 'bin', name));
  const archive = join(root, 'image.tar');
  output('tar', '--owner=0', '--group=0', '-C', files, '-cf', archive, '.');
  const image = 'localhost/tiny';
  podman('import', '--quiet', archive, image);

  return {
    root,
    image,
    podman,
    env: { HERMES_DOCKER_BINARY: binary, TERMINAL_ENV: 'docker', TERMINAL_DOCKER_IMAGE: image },
    names: () => podman('ps', '--all', '--format={{.Names}}').split('\n').filter(Boolean),
    calls: () => readFileSync(join(root, 'calls'), 'utf8'),
  };
}
