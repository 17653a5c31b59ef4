// A host, through the user's own ssh and its settings. All that a session does there shares one connection.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { expandTilde } from '../../../base/paths.js';
import { oneLine } from '../../../base/sanitize.js';
import { abortable, timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { findProgram, type Launch } from '../../process/launch.js';
import { runPiped } from '../../process/piped.js';
import { privateFolder, removeFolder } from '../../process/private-folder.js';
import type { Transport } from './transport.js';
import { words } from './words.js';

const CONNECTED = 'hermes-tui-connected';
const FIRST_SESSION_MS = 10_000;
const ALWAYS = [
  'BatchMode=yes',
  // Relative, since the path of a socket has to be short.
  'ControlPath=socket',
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'EscapeChar=none',
  'LogLevel=ERROR',
  'ConnectTimeout=15',
  'ServerAliveInterval=10',
  'ServerAliveCountMax=3',
];
/** A session's ssh gets no more, so that a SendEnv in the user's settings finds nothing to send. */
const NEEDED_BY_SSH = ['PATH', 'HOME', 'SSH_AUTH_SOCK'];

const asOptions = (all: string[]) => all.flatMap((option) => ['-o', option]);

export class SshTransport implements Transport {
  readonly name: string;
  readonly id: string;
  readonly folder: string;
  readonly mounts = [];
  private readonly host: string;
  private readonly flags: string[];
  private connection: { end: AbortController; folder: string; ssh: string[] } | undefined;

  constructor(private readonly config: Config) {
    const { settings } = config;
    const [user, port, key] = [
      settings['terminal.ssh_user'],
      settings['terminal.ssh_port'],
      settings['terminal.ssh_key'],
    ];
    this.host = settings['terminal.ssh_host'] ?? '';
    this.folder = settings['terminal.cwd'];
    const address = `${user ? `${user}@` : ''}${this.host}${port === 22 ? '' : `:${port}`}`;
    this.name = `ssh ${address}`;
    this.id = this.folder === '.' ? this.name : `${this.name} in ${this.folder}`;
    this.flags = [
      ...(user ? ['-l', user] : []),
      // Hermes writes 22 where none was chosen, which must not overrule the user's settings for the host.
      ...(port === 22 ? [] : ['-p', String(port)]),
      ...(key ? ['-i', resolve(homedir(), expandTilde(key))] : []),
    ];
  }

  async start(signal: AbortSignal): Promise<void> {
    await this.close();
    if (!this.host) throw new Error('terminal.backend is ssh, but terminal.ssh_host names no host.');
    const env = environmentForCommands(this.config);
    const program = findProgram('ssh', env);
    if (!program) throw new Error('terminal.backend is ssh, but ssh is not installed, or not on PATH.');
    const folder = privateFolder();
    const ssh = [program, ...this.flags, ...asOptions(ALWAYS)];
    const end = new AbortController();
    this.connection = { end, folder, ssh };
    const launch = (...flags: string[]) => ({ argv: [...ssh, ...flags, '--', this.host], cwd: folder, env });
    try {
      // Nobody can be asked about a new host. A stricter choice of the user's stands.
      let resolved = '';
      await runPiped(launch('-G'), (text) => (resolved += text), signal);
      if (/^stricthostkeychecking ask$/m.test(resolved)) ssh.push('-o', 'StrictHostKeyChecking=accept-new');

      const asMaster = asOptions(['ControlMaster=yes', 'PermitLocalCommand=yes', `LocalCommand=echo ${CONNECTED}`]);
      const connected = new Promise<void>((resolve, reject) => {
        const onText = (text: string) => text.includes(CONNECTED) && resolve();
        runPiped(launch('-N', ...asMaster), onText, end.signal).then(
          ({ stderr }) => reject(this.failure(stderr)),
          reject,
        );
      });
      await abortable(connected, signal);
      // Unless its first session has a terminal, sshd holds small packets back, which adds 40 ms to most answers.
      const first = AbortSignal.any([signal, timeLimit(FIRST_SESSION_MS)]);
      await runPiped(this.launch(['true'], { terminal: true }), () => {}, first);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  launch(argv: readonly string[], { terminal }: { terminal: boolean }): Launch {
    if (!this.connection) throw new Error(`The link to ${this.name} is closed.`);
    const { ssh, folder } = this.connection;
    const env = Object.fromEntries(
      Object.entries(this.config.shellEnv).filter(([name]) => NEEDED_BY_SSH.includes(name)),
    );
    const flags = [terminal ? '-tt' : '-T', ...asOptions(['ControlMaster=no', 'PermitLocalCommand=no'])];
    return {
      argv: [...ssh, ...flags, '--', this.host, `exec ${words(argv)}`],
      cwd: folder,
      env: { ...env, TERM: 'dumb' },
    };
  }

  async close(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    connection?.end.abort();
    if (connection) removeFolder(connection.folder);
  }

  private failure(stderr: string): Error {
    const said = oneLine(stderr.trim().split('\n').slice(-2).join(' ')) || 'ssh ended without a word';
    const advice = said.includes('Permission denied')
      ? ' No password can be asked for: use an agent, or terminal.ssh_key.'
      : '';
    return new Error(
      `Cannot reach ${this.name}: ${said.replace(/\.?$/, '.')}${advice} Nothing runs on this machine instead.`,
    );
  }
}
