# shellcheck shell=bash
# shellcheck disable=SC2317,SC2329,SC2154 # Requests call these functions, and serve.sh sets the variables.
# Requests about files. Paths are absolute.

# Follows links.
kind_of() {
  if [ -f "$1" ]; then kind=f; elif [ -d "$1" ]; then kind=d; elif [ -p "$1" ]; then kind=p
  elif [ -S "$1" ]; then kind=s; elif [ -e "$1" ]; then kind=c; else kind=-; fi
}

# A letter for each path, and after that of a link its target.
kinds() {
  local path kind
  for path; do
    if [ -L "$path" ]; then printf l && readlink "$path"; else kind_of "$path" && printf %s "$kind"; fi
    printf '\0'
  done
}

# usage: entries MOST FOLDER...
# A letter and a name for each entry. Each folder ends in /, or in /more if it has too many to tell, or in /denied.
entries() {
  local most=$1 top path all found=()
  shift
  for top; do
    top=${top%/}/
    [[ -r $top || ! -d ${top%/} ]] || { found+=(/denied) && continue; }
    all=("$top"*)
    ((${#all[@]} <= most)) || { found+=(/more) && continue; }
    for path in "${all[@]}"; do
      if [ -L "$path" ]; then found+=("l${path:${#top}}"); elif [ -d "$path" ]; then found+=("d${path:${#top}}")
      else found+=("f${path:${#top}}"); fi
    done
    found+=(/)
  done
  ((${#found[@]} == 0)) || printf '%s\0' "${found[@]}"
}

# usage: contents LARGEST PATH...
# The paths that can be read, then an empty one, then each file and the link's parting.
contents() {
  local largest=$1 path large there=() parts=()
  shift
  for path; do [ -f "$path" ] && [ -r "$path" ] && [ ! "$path" -ef "$folder/parting" ] && there+=("$path"); done
  ((${#there[@]} == 0)) || large=$'\n'$(find -L "${there[@]}" -prune -size "+${largest}c" -print)$'\n'
  for path in "${there[@]}"; do
    [[ $large != *$'\n'"$path"$'\n'* ]] && printf '%s\0' "$path" && parts+=("$path" "$folder/parting")
  done
  printf '\0'
  ((${#parts[@]} == 0)) || cat "${parts[@]}" || :
}

# Sets `regular` to the regular files among these, since a pipe or a device could block.
regular() {
  local path
  regular=()
  for path; do [ ! -f "$path" ] || regular+=("$path"); done
}

# usage: opening PATH FIRST COUNT
# Its kind, and of a regular file a line of ls and these mebibytes.
opening() {
  local kind
  kind_of "$1"
  printf %s "$kind"
  [ "$kind" = f ] || return 0
  [ ! -L "$1" ] || { echo 'it has become a link' >&2 && return 1; }
  [ -r "$1" ] || { echo 'Permission denied' >&2 && return 1; }
  ls -ldn "$1" && printf '\0' && dd if="$1" bs=1048576 skip="$2" count="$3"
}

# usage: changed NAME PATH...
# A stamp that is missing is newer than nothing. Two take turns, so that no program is needed to rename one.
changed() {
  local stamp=$folder/stamp.$1 old new path
  shift
  if [ -s "$stamp" ]; then old=$stamp.a new=$stamp.b && : >|"$stamp"; else old=$stamp.b new=$stamp.a && echo >|"$stamp"; fi
  echo >|"$new"
  for path; do [ -e "$path" ] && [ ! "$old" -nt "$path" ] && printf '%s\0' "$path"; done
  return 0
}

make_folders() {
  local outermost='' above=$1
  while [ -n "$above" ] && [ ! -e "$above" ]; do outermost=$above above=${above%/*}; done
  [ -z "$outermost" ] || { mkdir -p "$1" && printf %s "$outermost"; }
}

# Keeps out other sessions. It is held only for a comparison and a rename, and a dead holder loses it.
lock() {
  local tries holder
  [ -w "${1%/*}/" ] || return 0
  for ((tries = 0; tries < 200; tries++)); do
    set -C
    true >"$1" && held=$1
    set +C
    # On a full disk it stays empty, and must not keep a file from being removed.
    [ -z "$held" ] || { echo $$ >>"$1"; return 0; }
    read -r holder <"$1"
    if [ -n "$holder" ]; then kill -0 "$holder"; else ((tries < 100)); fi || rm -f "$1"
    sleep 0.05 || sleep 1
  done 2>/dev/null
  echo "another program holds $1" >&2
  return 1
}

# usage: replace PATH OLD NEW [MODE [LIKE]]
# $input holds the OLD bytes that the file must still have, then the NEW ones. A size of -1 means no file. Exits 75,
# having changed nothing, if the file is another.
replace() (
  path=$1 old=$2 new=$3 mode=${4-} like=${5:-$1} held=''
  beside=${path%/*}/.hermes-tui-${mark:0:12}.tmp
  trap '' HUP INT TERM PIPE
  trap 'rm -f "$beside" ${held:+"$held"}' EXIT
  ((old > 0 || new > 0)) || : >|"$input"
  new_bytes() { tail -c "+$((old < 0 ? 1 : old + 1))" "$input"; }
  # The file is never emptied first, so its old bytes still have room if the disk refuses the new.
  overwrite() { cat 1<>"$path" && dd if=/dev/null of="$path" bs=1 seek="$1" 2>/dev/null; }
  # Where no new file could stand in for the old, it is written in place.
  is_staged=''
  if ((new >= 0)) && { ((old < 0)) || { [ -w "${path%/*}/" ] && { [ -O "$path" ] || ((EUID == 0)); }; }; }; then
    [ -z "$mode" ] || umask 077
    [ ! -f "$like" ] || cp -p "$like" "$beside" 2>/dev/null
    [ -z "$mode" ] || [ -w "$beside" ] || chmod u+w "$beside" 2>/dev/null
    new_bytes >|"$beside" && { [ -z "$mode" ] || chmod "$mode" "$beside"; } || exit 1
    is_staged=yes
  fi
  lock "${path%/*}/.hermes-tui.lock" || exit 1
  [ ! -L "$path" ] || exit 75
  if ((old < 0)); then [ ! -e "$path" ]; else [ -f "$path" ] && head -c "$old" "$input" | cmp -s - "$path"; fi || exit 75
  if ((new < 0)); then rm -f "$path"
  elif ((old < 0)); then mv -f "$beside" "$path"
  elif [ -n "$is_staged" ] && mv -f "$beside" "$path" 2>/dev/null; then :
  elif [ -n "$(find "$path" -links +1)" ]; then
    echo 'it cannot be replaced, and writing it in place would change its other hard links too' >&2 && exit 1
  else new_bytes | overwrite "$new" || { head -c "$old" "$input" | overwrite "$old"; exit 1; }; fi
)
