# shellcheck shell=sh
# What the command leaves running may hold its output open, as an agent does, so its end is marked in that output.
/bin/sh -c "$1" 2>/dev/null
printf '\000%s\000' $?
