# shellcheck shell=bash
# shellcheck disable=SC2317,SC2329,SC2154 # Requests call these functions, and serve.sh sets the variables.
# Requests about a command's processes.

newest() {
  newest=0
  [ ! -r /proc/loadavg ] || read -r _ _ _ _ newest </proc/loadavg
}

# Removes what the last command on a terminal had in its folder, and prints the id of the newest process.
make_way() {
  set -- "$1"/[!.]*
  (($# == 0)) || rm -rf "$@"
  newest
  printf %s "$newest"
}

# usage: guard FOLDER PATH SCRIPT
# Puts the stand-in for git there if that PATH has a git. Exits 3 where it could not be run.
guard() {
  local git
  git=$(PATH=$2 type -P git) || return 0
  printf -v git %q "$git"
  printf %s "${3%%__GIT__*}$git${3#*__GIT__}" >|"$1/git" && chmod 700 "$1/git" || return
  [ -x "$1/git" ] || { rm "$1/git" && ln -s "$(type -P false)" "$1/git" && return 3; }
}

# Each file's text and a mark. The command could have put anything there.
reports() {
  local path part
  for path; do
    if [ -f "$path" ] && [ ! -L "$path" ]; then
      while IFS= read -r -d '' part; do printf '%s\0' "$part"; done <"$path"
      printf %s "$part"
    fi
    printf '\036\036'
  done
}

# usage: followers LEADER AFTER DEVICE
# A line for each process in the leader's session, with its id, what its threads wait for, and its name. Then one for
# each stranger that holds the terminal, and what tells the ports. Only those younger than AFTER are looked at.
followers() {
  local leader=$1 after=$2 device=$3 pid stat name calls call fd thread all=() found=()
  if [ ! -r /proc/self/stat ]; then
    ps -A -o pid= -o pgid= -o comm= | while read -r pid stat name; do
      [ "$stat" != "$leader" ] || [ "$pid" = "$leader" ] || echo "follower $pid ? ${name##*/}"
    done
    return
  fi
  newest
  if ((after > 0 && newest > after && newest - after < 200)); then
    for ((pid = after + 1; pid <= newest; pid++)); do [ ! -e "/proc/$pid" ] || all+=("/proc/$pid"); done
  else all=(/proc/[0-9]*); fi
  for pid in "${all[@]}"; do
    read -r stat <"$pid/stat" || continue
    # shellcheck disable=SC2086 # Its fields are numbers.
    set -- ${stat##*) }
    [[ $1 != Z && $pid != "/proc/$leader" ]] || continue
    if [ "$4" != "$leader" ]; then
      [[ $pid/fd/0 -ef $device || $pid/fd/1 -ef $device || $pid/fd/2 -ef $device ]] && echo stranger
      continue
    fi
    calls=''
    for thread in "$pid"/task/*; do
      call='?' fd=''
      read -r call fd _ <"$thread/syscall"
      [[ $fd == 0x* ]] && fd=$pid/fd/$((fd)) && [[ $fd -ef $device || $fd -ef /dev/tty ]] && call+=t
      calls+=$call,
    done
    name=${stat#*\(}
    echo "follower ${pid#/proc/} ${calls:-,} ${name%) *}"
    found+=("$pid/fd")
  done 2>/dev/null
  ((${#found[@]} == 0)) || { ls -l "${found[@]}"; grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6; } 2>/dev/null
  return 0
}
