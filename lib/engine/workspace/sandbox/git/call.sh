#!/bin/sh
# Asks the engine to run a program in another sandbox, and stands in for it: its input, output and exit status pass
# through named pipes. If the engine declines, the last line runs.

folder=__FOLDER__ own_path=$PATH
tool() { PATH=/usr/bin:/bin:$PATH "$@"; }
call=$(tool mktemp "$folder/call.XXXXXX") || exit 128
{ printf '%s\000' "$(pwd -P)" "$#" "$@" && command -p env -0; } >"$call" || exit 128
PATH=/usr/bin:/bin:$PATH
mkfifo "$call.in" "$call.out" "$call.err" "$call.reply" || exit 128
# Each is first opened for both ways, so that no open waits for the other end.
# shellcheck disable=SC2094
exec 3<>"$call.reply" 4<>"$call.out" 5<"$call.out" 4<>"$call.err" 6<"$call.err" 4<>"$call.in" 7>"$call.in" 4<&0
echo "${call##*.}" >"$folder/calls"
read -r answer <&3
rm -f "$call" "$call".*

if [ "$answer" != declined ]; then
  reader=
  # Input that the program does not want belongs to the next one.
  if [ "$answer" = reading ]; then
    cat <&4 >&7 5<&- 6<&- 2>/dev/null &
    reader=$!
  fi
  exec 7>&-
  cat <&5 6<&- &
  out=$!
  cat <&6 >&2 5<&- &
  exec 5<&- 6<&-
  read -r status <&3
  wait "$out" "$!"
  [ -z "$reader" ] || kill "$reader" 2>/dev/null
  exit "$status"
fi
exec 3<&- 4<&- 5<&- 6<&- 7>&-
PATH=$own_path
exec __OTHERWISE__ "$@"
