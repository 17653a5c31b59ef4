# shellcheck shell=bash
# shellcheck disable=SC2154 # The far side's shell has $folder, which is private and goes with the link.
# States of a far folder, taken by the git that is there into a repository of our own. The user's repository is only
# asked what it ignores. Nothing is borrowed from it, since a command may remove it.

store=$folder/checkpoints
own_git() { GIT_CONFIG_NOSYSTEM=1 git --git-dir="$store" --work-tree=. -c core.looseCompression=1 "$@"; }
update() { tr '\n' '\0' | own_git update-index "$@" -z --stdin; }
fail() { echo "$2" >&2 && exit "$1"; }

# POSIX find has one way to print, so how often it prints a path says what that is.
walk() {
  find "$@" -name $'*\n*' -prune \
    -o \( -name .git -o -name '.hermes-*.tmp' -o -name "${folder##*/}" -o -type d \( "${made[@]}" \) \) -prune -print -print -print -print \
    -o -type d \( "${maybe[@]}" \) -prune -print -print -print -print -print \
    -o -type l -print -o -type f -print \( -size "+${largest}c" -print -print -o ! -perm -004 -print \) 2>/dev/null |
    held=$list awk '
      function tell() {
        if (count == 1 || count == 2) print substr(last, 3) >>ENVIRON["held"]
        if (count > 1) print substr("-plsm", count, 1) substr(last, 3)
      }
      $0 != last { tell(); last = $0; count = 0 }
      { count++ }
      END { tell() }'
}

# Fills $list, and prints a letter and a path for what is private (p), too large (l) or skipped (s).
survey() {
  local notes note ignored candidates=() wanted=() IFS=$'\n'
  : >|"$list"
  notes=$(walk .)
  set -f
  for note in $notes; do
    if [[ $note == m* ]]; then candidates+=("${note#m}"); else echo "$note"; fi
  done
  ((${#candidates[@]})) || return 0
  ignored=$'\n'$(printf '%s\0' "${candidates[@]}" | git -c core.fsmonitor= check-ignore -z --stdin 2>/dev/null | tr '\0' '\n')$'\n'
  for note in "${candidates[@]}"; do
    if [[ $ignored == *$'\n'"$note"$'\n'* || -e $note/pyvenv.cfg ]]; then echo "s$note"; else wanted+=("./$note"); fi
  done
  maybe=(-name .git)
  ((${#wanted[@]} == 0)) || walk "${wanted[@]}"
}

# The index follows the list, unless that is over a cap.
relist() {
  local kb
  (($(wc -l <"$list") <= most_files)) || fail 65 "this folder has over $most_files files (checkpoints.max_files)"
  kb=$(sed 's|^|./|' "$list" | tr '\n' '\0' | xargs -0 du -sk /dev/null 2>/dev/null | awk '{ sum += $1 } END { printf "%d", sum }')
  ((kb <= most_kb)) || fail 65 'this folder holds more than checkpoints.max_total_size_mb'
  # Commands need the temporary folder too, and it may be in memory.
  if [ ! -e "$store/index" ] && df -Pk "$store" | awk -v kb="$kb" 'NR == 2 && $2 > 0 { tight = $4 < 2 * kb } END { exit !tight }'; then
    fail 65 'the temporary folder there has too little room for a copy of this one; set TMPDIR there'
  fi
  own_git ls-files -z | tr '\0' '\n' | sort - "$list" "$list" | uniq -u | update --force-remove
}

# usage: snapshot FOLDER NAME BEFORE MOST_FILES MOST_KB LARGEST, with the patterns in `made` and `maybe`
# Prints the notes, a NUL, the umask, the tree, a NUL, then each change since the tree BEFORE: git's line, its path,
# and whether the file is older than the last snapshot of that NAME.
snapshot() {
  local stamp=$store/stamp.$2 before=$3 most_files=$4 most_kb=$5 largest=$6 list=$store/list tree line path
  cd "$1" || exit
  if [ ! -d "$store/info" ]; then
    type -P git >/dev/null || fail 127 'git is not installed there'
    GIT_CONFIG_NOSYSTEM=1 git init -q --bare --template= "$store" && mkdir "$store/info" || exit
    echo '* -text -filter -ident -working-tree-encoding' >"$store/info/attributes"
  fi
  survey
  [ ! -e "$store/index.lock" ] || rm -f "$store/index.lock"
  if ! cmp -s "$list" "$list.last"; then
    rm -f "$list.last"
    relist && cp "$list" "$list.last" || exit
  fi
  if ! update --add --remove --replace <"$list" 2>/dev/null; then
    while IFS= read -r path; do
      if [ -L "$path" ] || [ -r "$path" ]; then printf '%s\n' "$path" >&3; else echo "l$path"; fi
    done <"$list" 3>|"$list.readable"
    list=$list.readable
    rm -f "$store/list.last"
    relist && update --add --remove --replace <"$list" || exit
  fi
  tree=$(own_git write-tree) || exit
  printf '\0' && umask && printf '%s\0' "$tree"
  if [ -n "$before" ] && [ "$before" != "$tree" ]; then
    own_git cat-file -e "$before" 2>/dev/null || fail 1 'it was lost with the link'
    own_git diff-tree -r -z --no-renames "$before" "$tree" >|"$store/changes" || exit
    while IFS= read -r -d '' line && IFS= read -r -d '' path; do
      if [ ! -L "$path" ] && [ "$path" -ot "$stamp" ]; then line+=' old'; fi
      printf '%s\0' "$line" "$path"
    done <"$store/changes"
  fi
  echo >|"$stamp"
}

blobs() { printf '%s\n' "$@" | own_git cat-file --batch; }
