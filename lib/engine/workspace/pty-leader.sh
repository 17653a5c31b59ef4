# shellcheck shell=sh
# usage: MARK once|again|reset PROGRAM [ARGUMENT...]
#
# A shell leads the session and outlives the program, because node-pty drops unread output when the last process
# closes the terminal, and reports an exit late while another holds it open. This one waits for a go-ahead, runs the
# program between a byte and a mark with its exit status, and stops until the reaper ends it. Were it to exit
# sooner, a hang-up would kill leftovers that are still cleaning up.
#
# Unless it is for `once`, the stopped shell runs the program once more after CONT and a line of the mark and changes to
# its variables. A signal alone would not do, since a sandboxed program can signal its own group. `reset` first undoes
# what the program did to the terminal.
#
# Output processing is off because the kernel is many times slower when it turns each LF into CRLF.
# The program gets a subshell, or dash would add its own report of a killed one to the output.

read -r _ || exit
exec 2>/dev/null
LC_ALL=C command -p stty -opost
trap : HUP INT QUIT TERM
unset hermes_changes hermes_mark
run() {
  printf '\036'
  (eval "$hermes_changes" && shift 2 && exec "$@" 2>&1)
  set -- $? "$1"
  printf '\036%s%03d' "$2" "$1" >/dev/tty || exit "$1"
}
while run "$@"; do
  [ "$2" != reset ] || LC_ALL=C command -p stty sane iutf8 -opost rows __ROWS__ cols __COLUMNS__
  while [ -t 0 ] || exit 129; do
    kill -s STOP $$
    [ "$2" != once ] && read -r hermes_mark hermes_changes && [ "$hermes_mark" = "$1" ] && break
  done
done
