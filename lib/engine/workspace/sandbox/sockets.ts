// A read-only mount stops neither `connect` nor a write to a named pipe. So the host's Unix sockets are covered, and
// where the kernel can, it also refuses those that appear later, and the host's pipes.
import { lstatSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { realPaths } from './places.js';
import { findSystemProgram } from './programs.js';

/**
 * Landlock lets a program open for writing only what lies in some folders (from Linux 5.19), and connect only to sockets
 * that it or its children made, and to those in one folder (from 7.1). Node cannot make the calls: 444 starts a set of
 * rules, 445 adds one, and 446 applies them. Any such set also forbids moving files between folders, unless it says
 * otherwise. The first call fails for rights that the kernel does not know. /dev/stdout opens the terminal or pipe anew.
 */
const LANDLOCK = `
my ($writing, $moving, $connecting, $shared) = (1 << 1, 1 << 13, 1 << 16, shift);
my ($rules, @writable) = (-1, splice @ARGV, 0, shift);
sub start { $rules = syscall(444, my $handled = pack('Q', $writing | $moving | $_[0]), 8, 0); $rules >= 0 }
sub grant { syscall(445, $rules, 1, my $rule = pack('Ql', @_), 0) == 0 }
start($connecting) or $shared = '', start(0);
if ($rules >= 0) {
  for (['/', $moving], map([$_, $writing], @writable), $shared ? [$shared, $connecting] : ()) {
    open(my $folder, '<', $$_[0]) or die "sandbox: $!\\n";
    grant($$_[1], fileno $folder) or die "sandbox: $!\\n";
  }
  grant($writing, $_) for 0 .. 2;
  syscall(446, $rules, 0) == 0 or die "sandbox: $!\\n";
}
delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV or die "sandbox: $!\\n";`;

/** The end of bubblewrap's options, and what goes before the command. `shared` holds no socket of the host's. */
export function withOwnSocketsOnly(shared: string | undefined, writable: string[]): string[] {
  const perl = findSystemProgram('perl');
  const folders = ['/dev', '/proc', ...writable];
  const start = ['--setenv', 'PERL_BADLANG', '0', '--'];
  return perl ? [...start, perl, '-e', LANDLOCK, '--', shared ?? '', String(folders.length), ...folders] : ['--'];
}

/** `found` are the workspace's sockets and pipes, of which those made `since` the session began may be a command's own. */
export function hostSockets(found: string[], since: number): string[] {
  const bound = [...new Set(columnOf('/proc/net/unix', /^\S+:(?: +\S+){6} ([^@\n].*)$/gm))];
  // One that was mounted into our container belongs to another network, whose table we cannot see.
  const mounted = columnOf('/proc/self/mountinfo', /^\S+ \S+ \S+ \/\S+ (\S+)/gm);
  const names = new Set(bound.map((path) => basename(path)));
  const foreign = found.filter((path) => names.has(basename(path)) || (statOf(path)?.mtimeMs ?? 0) < since);
  const all = [...bound.filter((path) => path.startsWith('/')), ...mounted, ...foreign];
  return realPaths(all.filter((path) => statOf(path)?.isSocket() || statOf(path)?.isFIFO()));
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
