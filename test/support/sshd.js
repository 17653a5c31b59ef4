import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from './scratch.js';
import { until } from './wait.js';

const SSHD = '/usr/sbin/sshd';

export const NEEDS_SSHD = { skip: !existsSync(SSHD) && !process.env.CI && 'needs sshd' };

/**
 * A real sshd on loopback with throw-away keys. Resolves with a folder whose `ssh` knows it as "far". `under` starts
 * it, `env` is what its sessions get, and `through` resolves with another port that leads to the one it is given.
 */
export async function startSshd(t, root, { under = [], env = { HOME: root }, through = (port) => port } = {}) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const dialled = await through(port);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  for (const key of ['host', 'user'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(root, key)]);
  writeFiles(root, {
    sshd_config: `ListenAddress 127.0.0.1:${port}\nHostKey ${root}/host\nAuthorizedKeysFile ${root}/user.pub\nStrictModes no\nPidFile none\nPasswordAuthentication no\nPermitUserRC no\nUsePAM ${process.getuid() === 0 ? 'yes' : 'no'}\nAcceptEnv *\nSetEnv ${variables.join(' ')}\n`,
    ssh_config: `Host far\nHostName 127.0.0.1\nPort ${dialled}\nUser ${userInfo().username}\nIdentityFile ${root}/user\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${root}/known\n`,
    known: `[127.0.0.1]:${dialled} ${readFileSync(join(root, 'host.pub'), 'utf8')}`,
    // ssh finds its settings through the password file, not HOME, so it has to be told.
    'bin/ssh': `#!/bin/sh\nexec /usr/bin/ssh -F ${root}/ssh_config "$@"\n`,
  });
  chmodSync(join(root, 'bin/ssh'), 0o755);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const [program, ...args] = [...under, SSHD, '-D', '-e', '-f', join(root, 'sshd_config')];
  const sshd = spawn(program, args, {
    env: {},
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  t.teardown(() => sshd.kill());
  let said = '';
  sshd.stderr.on('data', (text) => (said += text));
  await until(
    () => said.includes('Server listening'),
    () => said,
  );
  return join(root, 'bin');
}
