// A read-only mount does not stop `connect`. So the host's Unix sockets are covered, and where the kernel can, it also
// refuses those that appear later.
import { lstatSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { basename } from 'node:path';
import { realPaths } from './places.js';
import { findSystemProgram } from './programs.js';

/**
 * Landlock (from Linux 7.1) lets a program connect only to sockets that it or its children made, and to those in one
 * folder. Node cannot make the calls: 444 starts a set of rules, 445 adds one, and 446 applies them. Any such set
 * also forbids moving files between folders, unless it says otherwise. Without Landlock, the first call fails.
 */
const LANDLOCK = `
my ($moving, $connecting, $shared) = (1 << 13, 1 << 16, shift);
my $rules = syscall(444, my $handled = pack('Q', $moving | $connecting), 8, 0);
if ($rules >= 0) {
  for (['/', $moving], $shared ? [$shared, $connecting] : ()) {
    open(my $folder, '<', $$_[0]) or die "sandbox: $!\\n";
    syscall(445, $rules, 1, my $rule = pack('Ql', $$_[1], fileno $folder), 0) == 0 or die "sandbox: $!\\n";
  }
  syscall(446, $rules, 0) == 0 or die "sandbox: $!\\n";
}
delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV or die "sandbox: $!\\n";`;

const OLDER_KERNEL = /^([0-6]\.|7\.0)/;

/** The end of bubblewrap's options, and what goes before the command. `shared` holds no socket of the host's. */
export function withOwnSocketsOnly(shared: string | undefined): string[] {
  // Elsewhere its milliseconds would buy nothing.
  const perl = !OLDER_KERNEL.test(release()) && findSystemProgram('perl');
  return perl ? ['--setenv', 'PERL_BADLANG', '0', '--', perl, '-e', LANDLOCK, '--', shared ?? ''] : ['--'];
}

/** `found` are the workspace's, of which those made `since` the session began may be a command's own. */
export function hostSockets(found: string[], since: number): string[] {
  const bound = [...new Set(columnOf('/proc/net/unix', /^\S+:(?: +\S+){6} ([^@\n].*)$/gm))];
  // One that was mounted into our container belongs to another network, whose table we cannot see.
  const mounted = columnOf('/proc/self/mountinfo', /^\S+ \S+ \S+ \/\S+ (\S+)/gm);
  const names = new Set(bound.map((path) => basename(path)));
  const foreign = found.filter((path) => names.has(basename(path)) || (statOf(path)?.mtimeMs ?? 0) < since);
  const all = [...bound.filter((path) => path.startsWith('/')), ...mounted, ...foreign];
  return realPaths(all.filter((path) => statOf(path)?.isSocket()));
}

function columnOf(table: string, row: RegExp): string[] {
  return [...readFileSync(table, 'utf8').matchAll(row)].map(([, value = '']) => value);
}

function statOf(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // No command can reach it either.
    return undefined;
  }
}
