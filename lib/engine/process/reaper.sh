# shellcheck shell=sh
# shellcheck disable=SC2046,SC2086 # Lists of numbers are split on purpose.
#
# Reads `watch PID`, `end PID` and `remove FOLDER` lines. When its input closes, it ends all that is still watched and
# removes the folders. Each PID leads a process session, and ending it means TERM for every group in the session, then
# KILL for whatever is left half a second later. The leader goes last.
#
# `forget PID` leaves one running. `prune FOLDER` has a folder removed at the end only if it is empty, and
# `spare FOLDER` takes that back. `finally COMMAND` is run once all have ended.
#
# Without /proc nothing reports sessions, so it goes by the leader's terminal and descendants.

trap '' HUP INT TERM

followers_by_proc() {
  leader=$1
  grep -ahs ") [^Z] [0-9]* [0-9]* $leader [^)]*$" /proc/[0-9]*/stat | while read -r pid rest; do
    set -- ${rest##*) }
    [ "$pid" = "$leader" ] || echo "-$3"
  done
}

followers_by_ps() {
  ps -A -o pid= -o ppid= -o pgid= -o stat= -o tty= | awk -v leader="$1" '
    $4 !~ /Z/ { parent[$1] = $2; group[$1] = $3; tty[$1] = $5 }
    END {
      for (pid in parent) {
        for (up = pid; up != leader && up + 0 > 1 && up in parent; ) up = parent[up]
        same_tty = leader in tty && tty[leader] !~ /^[?-]/ && tty[pid] == tty[leader]
        if (pid != leader && (up == leader || group[pid] == leader || same_tty)) print "-" group[pid]
      }
    }'
}

# Looks only at the few processes younger than the leader, so that a short command need not wait for the full search.
seems_alone() {
  read -r _ _ _ _ pid </proc/loadavg && [ "$pid" -ge "$1" ] && [ $((pid - $1)) -lt 200 ] || return
  while [ "$pid" -gt "$1" ]; do
    read -r stat <"/proc/$pid/stat" && case $stat in *" $1 "*) return 1 ;; esac
    pid=$((pid - 1))
  done
}

end() {
  groups=$($followers "$1")
  if [ -n "$groups" ]; then
    groups=$(echo "$groups" | sort -u)
    kill -s TERM -- $groups
    kill -s CONT -- $groups
    for pause in 0.02 0.08 0.2 0.2; do
      sleep $pause
      groups=$($followers "$1")
      [ -n "$groups" ] || break
    done
  fi
  kill -s KILL -- "-$1" $groups
  # One of them may have started another group just before it died.
  [ -z "$groups" ] || kill -s KILL -- $($followers "$1")
}

# shellcheck disable=SC2317 # A `finally` line calls it.
if_left() {
  for file in "$1"*; do
    [ ! -e "$file" ] || { shift && "$@" </dev/null; return; }
  done
}

followers=followers_by_$1
watched='' tasks='' empties='' newline='
'
set --
while read -r verb subject; do
  case $verb in
    watch) watched="$watched $subject" ;;
    end | forget)
      if [ "$verb" = end ]; then
        seems_alone "$subject" && kill -s KILL "$subject"
        end "$subject" &
      fi
      others=
      for pid in $watched; do [ "$pid" = "$subject" ] || others="$others $pid"; done
      watched=$others
      # Makes the shell forget finished jobs.
      jobs
      ;;
    finally) tasks=$tasks$subject$newline ;;
    prune) empties=$empties$newline$subject$newline ;;
    spare)
      line=$newline$subject$newline
      case $empties in *"$line"*) empties=${empties%%"$line"*}${empties#*"$line"} ;; esac
      ;;
    remove)
      for folder; do
        shift
        [ ! -d "$folder" ] || set -- "$@" "$folder"
      done
      case $subject in /*/hermes-tui-??????) set -- "$@" "$subject" ;; esac
      ;;
  esac
done
for pid in $watched; do end "$pid" & done
wait
printf '%s\n' "$empties" | while IFS= read -r folder; do rmdir -- "$folder"; done
eval "$tasks"
rm -rf -- "$@" || { chmod -R u+rwx "$@"; rm -rf -- "$@"; }
