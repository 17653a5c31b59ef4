// The floor, which nothing allows, and commands that lose data.
import { basename, dirname, resolve } from 'node:path';
import { operandStarts } from '../../command-text.js';
import { isWithin } from '../../../../base/paths.js';
import { pathOf, setOf, valuesOf, type Arg, type Command, type Origin, type Survey } from '../../survey.js';
import { looseOperands, mentionsOption } from './options.js';

const VITAL_FOLDERS = setOf(`
  / /home /root /etc /usr /var /bin /sbin /boot /lib /lib64 /usr/bin /usr/sbin /usr/lib /users /system /library
  /private /private/etc /private/var /var/root`);
const DISK = /^\/dev\/((sd|hd|vd|xvd)[a-z]|nvme\d|mmcblk\d|r?disk\d|md\d|dm-\d|mapper\/|disk\/|mem$|kmem$)/;
const POWER = setOf('shutdown reboot halt poweroff');
const PRIVILEGED = setOf('sudo doas su pkexec runuser');
const SQL_CLIENTS = setOf('psql mysql mariadb sqlite3 sqlite duckdb sqlcmd clickhouse-client cockroach');

const LOSES_DATA: [programs: Set<string>, args: RegExp, reason: string][] = [
  [setOf('dd'), /(?:)/, 'Copies raw data over whatever is there.'],
  [setOf('shred truncate wipefs fdisk sfdisk parted'), /(?:)/, 'Destroys the contents of files or disks.'],
  [setOf('dropdb'), /(?:)/, 'Deletes a database.'],
  [setOf('redis-cli'), / flush(all|db) /i, 'Empties a database.'],
  [setOf('rsync'), / --(del|remove-source)/, 'Deletes files while it copies.'],
  [setOf('chmod'), / ([0-7]?[0-7]{2}[2367]|[ug]*[ao][ugoa]*[+=][rx]*w\w*) /, 'Lets everyone change these files.'],
  [setOf('chmod chown chgrp'), / (-[a-zA-Z]*R[a-zA-Z]*|--recursive) /, 'Changes the access to a whole folder.'],
  [setOf('pkill killall'), /(?:)/, 'Ends every process that matches a name.'],
  [setOf('kill'), / -(9|(SIG)?KILL|s (9|(SIG)?KILL)) /i, 'Ends a process without letting it save its work.'],
  [setOf('systemctl service launchctl'), / (stop|restart|disable|mask|unload|bootout) /, 'Stops a service.'],
  [setOf('crontab'), / -i?r /, 'Deletes all scheduled jobs.'],
  [
    setOf('docker podman docker-compose'),
    /^(?! (run|exec) ).* (rmi?|prune|kill|down) /,
    'Removes containers or their data.',
  ],
  [setOf('kubectl helm'), / (delete|uninstall|drain) /, 'Removes resources from a cluster.'],
  [setOf('terraform tofu pulumi'), / -?destroy /, 'Destroys infrastructure.'],
  [setOf('apt apt-get dnf yum brew'), / (remove|purge|autoremove|uninstall) /, 'Removes installed software.'],
  [setOf('aws'), / s3 (rm|rb) | (delete|terminate)-/, 'Deletes cloud resources.'],
  [setOf('gh'), /^ \w+ delete /, 'Deletes something on GitHub.'],
];

export function checkDangers(command: Command, stdin: string | undefined, survey: Survey): void {
  const floor = floorReason(command, survey);
  if (floor) survey.flagCommand('floor', floor, command);
  const loss = floor ? undefined : lossReason(command, stdin, survey);
  if (loss) survey.flagCommand('destructive', loss, command);
}

function floorReason(command: Command, survey: Survey): string | undefined {
  const { name, args } = command;
  const values = valuesOf(args);
  if (values.length === 1 && /^--(help|version)$/.test(values[0] ?? '')) return undefined;
  if (name === 'rm' && mentionsOption(args, 'rR', 'recursive')) {
    const vital = looseOperands(args).find((arg) => isVital(arg, command.cwd, survey));
    if (vital) return `Deletes ${vital.glob ?? vital.value}, which the system or your account cannot do without.`;
  }
  if (/^(mkfs|mke2fs|newfs)([._]|$)/.test(name) || (name === 'diskutil' && /^(erase|zero)/i.test(values[0] ?? ''))) {
    return 'Formats a disk.';
  }
  if (/^(wipefs|blkdiscard)$/.test(name) && values.some((value) => DISK.test(value))) return 'Erases a disk.';
  const verbs = operandStarts(args).map((at) => values[at] ?? '');
  const byManager = /^(systemctl|loginctl)$/.test(name) && verbs.some((verb) => POWER.has(verb) || verb === 'kexec');
  if (POWER.has(name) || byManager || (/^(tel)?init$/.test(name) && /^[06]$/.test(values[0] ?? ''))) {
    return 'Shuts down or restarts the machine.';
  }
  if (name === 'killall5' || (name === 'kill' && values[0] !== '-l' && values.includes('-1', 1))) {
    return 'Ends every process of yours.';
  }
  const own = args.slice(0, operandStarts(args).at(-1));
  if (name === 'sudo' && mentionsOption(own, 'S', 'stdin') && !survey.situation.env['SUDO_PASSWORD']) {
    return 'Feeds sudo a password, which could only be a guess.';
  }
  return undefined;
}

/** Whether removing this, with all below it, would wreck the system or the user's home. */
export function isVital(arg: Arg, cwd: string | undefined, { places }: Survey): boolean {
  const everything = arg.glob !== undefined && /(^|\/)\*+\/?$/.test(arg.glob);
  const named = everything ? { value: `${dirname(arg.glob ?? '').replace(/\\(.)/g, '$1')}/`, known: true } : arg;
  const path = named.value === '' ? undefined : pathOf(named, cwd);
  if (path === undefined) return false;
  // Without a slash after it, a link is removed and what it leads to stays.
  const real = /\/\.{0,2}$/.test(path) ? places.resolve(path) : resolve(places.resolve(dirname(path)), basename(path));
  return [resolve(path), real].some((each) => VITAL_FOLDERS.has(each.toLowerCase()) || isWithin(each, places.userHome));
}

export function checkDeviceWrite(path: string, origin: Origin, survey: Survey): void {
  if ([resolve(path), survey.places.resolve(path)].some((each) => DISK.test(each) || each === '/proc/sysrq-trigger')) {
    survey.flag('floor', 'Writes straight to a disk or to the kernel.', origin);
  }
}

function lossReason(command: Command, stdin: string | undefined, survey: Survey): string | undefined {
  const { name, args } = command;
  if (PRIVILEGED.has(name)) return "Runs with another user's powers, beyond any undo.";
  if (name === 'rm') return removalReason(command, survey);
  if (SQL_CLIENTS.has(name)) {
    const statements = [...valuesOf(args), stdin ?? ''].flatMap((text) => text.split(';'));
    const erases = (sql: string) =>
      /(\b|^-[ce])(drop|truncate)\s+\w/i.test(sql) || (/\bdelete\s+from\b/i.test(sql) && !/\bwhere\b/i.test(sql));
    return statements.some(erases) ? 'Deletes tables or all their rows.' : undefined;
  }
  return LOSES_DATA.find(
    ([programs, pattern]) => programs.has(name) && pattern.test(` ${valuesOf(args).join(' ')} `),
  )?.[2];
}

function removalReason({ args, cwd }: Command, { places }: Survey): string | undefined {
  if (mentionsOption(args, 'rR', 'recursive')) return 'Deletes folders with everything in them.';
  if (args.some((arg) => arg.glob || arg.below || !arg.known)) return 'Deletes files that it does not name one by one.';
  const far = looseOperands(args).some((arg) => {
    const path = pathOf(arg, cwd);
    return path === undefined || !places.inReach(places.resolve(dirname(path)));
  });
  return far ? 'Deletes a file outside the workspace.' : undefined;
}

/** Code that nobody has seen: something is fetched or decoded, and something runs what it is given. */
export function checkDownloads(survey: Survey): void {
  const fetches = ({ name, args }: Command) =>
    /^(curl|wget|fetch|nc|ncat)$/.test(name) ||
    (/^(base64|base32|xxd)$/.test(name) && mentionsOption(args, 'dDr', 'decode'));
  if (!survey.commands.some(fetches)) return;
  for (const command of survey.commands) {
    if (command.runsInput && command.name !== 'xargs') {
      survey.flagCommand('destructive', 'Runs downloaded or decoded code that nobody has read.', command);
    }
  }
}
