# shellcheck shell=sh
# usage, with sandbox-exec as $0: [ARGUMENT...]
# The profile allows the command's own terminal, whose name only a shell on that terminal knows.
exec "$0" -D "TTY=$(/usr/bin/tty </dev/fd/0)" "$@"
