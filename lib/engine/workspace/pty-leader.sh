# shellcheck shell=sh
# usage: MARK once|again PROGRAM [ARGUMENT...]
#
# A shell leads the session and outlives the program, because node-pty drops unread output when the last process
# closes the terminal, and reports an exit late while another holds it open. This one waits for a go-ahead, runs the
# program, writes a mark with the exit status behind its output, and stops until the reaper ends it. Were it to exit
# sooner, a hang-up would kill leftovers that are still cleaning up.
#
# With `again`, USR1 and CONT have the stopped shell run the program once more.
#
# Output processing is off because the kernel is many times slower when it turns each LF into CRLF.
# The program gets a subshell, or dash would add its own report of a killed one to the output.

read -r _ || exit
exec 2>/dev/null
LC_ALL=C command -p stty -opost
trap : HUP INT QUIT TERM
run() {
  (shift 2 && exec "$@" 2>&1)
  set -- $? "$1"
  printf '\036%s%03d' "$2" "$1" >/dev/tty || exit "$1"
}
[ "$2" = once ] || trap 'run "$@"' USR1
run "$@"
while [ -t 0 ]; do kill -s STOP $$; done
exit 129
