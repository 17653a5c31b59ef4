// A host for `terminal.backend: ssh`. Its project and its home have the very paths of the world's own, but other
// files, so that whatever acts on the wrong side shows.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { BWRAP, withNamespaces } from './namespaces.js';
import { writeFiles } from './scratch.js';
import { NEEDS_SSHD, startSshd } from './sshd.js';

const BUSYBOX = '/bin/busybox';

export const NEEDS_HOST = { skip: NEEDS_SSHD.skip || withNamespaces.skip };
export const NEEDS_BARE_HOST = {
  skip: NEEDS_HOST.skip || (!existsSync(BUSYBOX) && !process.env.CI && 'needs busybox'),
};

/** Points the world at it. `files` fills its project and `home` its home. One that `isBare` has only busybox and bash. */
export async function addHost(t, world, { files = {}, home = {}, isBare = false } = {}) {
  const root = join(world.root, 'host');
  const [project, userHome, tmp, bin] = ['project', 'home', 'tmp', 'bin'].map((name) => join(root, 'far', name));
  for (const folder of [project, userHome, tmp, bin]) mkdirSync(folder, { recursive: true });
  writeFiles(project, files);
  writeFiles(userHome, home);
  // Without a group for terminals, sshd hands none over to it, which only root could.
  writeFiles(root, { group: '' });
  const mounts = { [project]: world.project, [userHome]: world.env.HOME, [join(root, 'group')]: '/etc/group' };
  if (isBare) {
    for (const program of [BUSYBOX, '/bin/bash']) copyFileSync(program, join(bin, program.slice('/bin/'.length)));
    for (const name of execFileSync(BUSYBOX, ['--list'], { encoding: 'utf8' }).trim().split('\n'))
      if (!existsSync(join(bin, name))) symlinkSync('busybox', join(bin, name));
  }
  const binds = [
    ...Object.entries(mounts),
    ...(isBare ? ['/bin', '/usr/bin'] : []).map((to) => [bin, realpathSync(to)]),
  ];
  const wire = new Wire(t);
  const sshFolder = await startSshd(t, root, {
    under: [...BWRAP, '--dev', '/dev', ...binds.flatMap((pair) => ['--bind', ...pair]), '--die-with-parent'],
    env: { HOME: world.env.HOME, TMPDIR: tmp, PATH: '/usr/bin:/bin' },
    through: (port) => wire.listen(port),
  });
  Object.assign(world.env, {
    PATH: `${sshFolder}:${world.env.PATH}`,
    TERMINAL_ENV: 'ssh',
    TERMINAL_SSH_HOST: 'far',
    TERMINAL_CWD: world.project,
  });
  return {
    root,
    project,
    home: userHome,
    tmp,
    wire,
    has: (name) => existsSync(join(project, name)),
    read: (name) => readFileSync(join(project, name), 'utf8'),
  };
}

/** The network between the two. */
class Wire {
  connections = 0;
  isDown = false;
  /** It is cut once this many more bytes have gone to the host. */
  bytesLeft = Infinity;
  #sockets = new Set();
  #server;

  constructor(t) {
    t.teardown(() => {
      this.#server?.close();
      this.cut();
    });
  }

  async listen(port) {
    this.#server = createServer({ noDelay: true }, (near) => {
      if (this.isDown) return near.destroy();
      this.connections++;
      const far = connect({ port, host: '127.0.0.1', noDelay: true });
      for (const socket of [near, far]) this.#sockets.add(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
      near.on('data', ({ length }) => (this.bytesLeft -= length) < 0 && this.cut());
    });
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this.#server.address().port;
  }

  cut() {
    this.bytesLeft = Infinity;
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
  }

  /** Nothing passes any more, and neither end is told. */
  stall() {
    for (const socket of this.#sockets) socket.unpipe().pause();
  }
}
